file: data/ames.csv
title: Houses sold in Ames, Iowa
row: house
rows: houses
population: houses in Ames
credit: Dean De Cock (2011), through the R package modeldata
share: true
columns:
  sale_price:
    label: sale price
    unit: $
  gr_liv_area:
    label: living area
    unit: square feet
  lot_area:
    label: lot area
    unit: square feet
  year_built:
    label: year built
  total_bsmt_sf:
    label: basement area
    unit: square feet
  first_flr_sf:
    label: first-floor area
    unit: square feet
  second_flr_sf:
    label: second-floor area
    unit: square feet
  bedroom_abvgr:
    label: number of bedrooms
    unit: bedrooms
    unit_one: bedroom
  full_bath:
    label: number of full bathrooms
    unit: bathrooms
    unit_one: bathroom
  fireplaces:
    label: number of fireplaces
    unit: fireplaces
    unit_one: fireplace
  garage_cars:
    label: garage capacity
    unit: cars
    unit_one: car
  garage_area:
    label: garage area
    unit: square feet
  central_air:
    label: air conditioning
    levels:
      N: no central air
      Y: central air
  bldg_type:
    label: building type
    levels:
      Duplex: duplex
      OneFam: single-family house
      Twnhs: inner townhouse
      TwnhsE: end townhouse
      TwoFmCon: two-family conversion
  neighborhood:
    label: neighbourhood
    levels:
      Bloomington_Heights: Bloomington Heights
      Blueste: Blueste
      Briardale: Briardale
      Brookside: Brookside
      Clear_Creek: Clear Creek
      College_Creek: College Creek
      Crawford: Crawford
      Edwards: Edwards
      Gilbert: Gilbert
      Greens: Greens
      Green_Hills: Green Hills
      Iowa_DOT_and_Rail_Road: Iowa DOT and Rail Road
      Landmark: Landmark
      Meadow_Village: Meadow Village
      Mitchell: Mitchell
      Northpark_Villa: Northpark Villa
      Northridge: Northridge
      Northridge_Heights: Northridge Heights
      Northwest_Ames: Northwest Ames
      North_Ames: North Ames
      Old_Town: Old Town
      Sawyer: Sawyer
      Sawyer_West: Sawyer West
      Somerset: Somerset
      South_and_West_of_Iowa_State_University: South and West of Iowa State University
      Stone_Brook: Stone Brook
      Timberland: Timberland
      Veenker: Veenker
