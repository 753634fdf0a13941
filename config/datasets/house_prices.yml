file: data/house_prices.csv
title: Houses sold in Windsor, Ontario, in 1987
row: house
rows: houses
population: houses in Windsor
credit: Anglin and Gençay (1996), through the R package AER
share: true
columns:
  price:
    label: sale price
    unit: $
  lotsize:
    label: lot size
    unit: square feet
  bedrooms:
    label: number of bedrooms
    unit: bedrooms
    unit_one: bedroom
  bathrooms:
    label: number of bathrooms
    unit: bathrooms
    unit_one: bathroom
  stories:
    label: number of storeys
    unit: storeys
    unit_one: storey
  driveway:
    levels:
      no: no driveway
      yes: driveway
  recreation:
    label: recreation room
    levels:
      no: no recreation room
      yes: recreation room
  fullbase:
    label: basement
    levels:
      no: no finished basement
      yes: finished basement
  gasheat:
    label: water heating
    levels:
      no: other heating
      yes: gas heating
  aircon:
    label: air conditioning
    levels:
      no: no central air
      yes: central air
  garage:
    label: garage capacity
    unit: cars
    unit_one: car
  prefer:
    label: location
    levels:
      no: other area
      yes: preferred area
