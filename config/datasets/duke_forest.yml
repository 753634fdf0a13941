file: data/duke_forest.csv
title: Houses sold in Duke Forest
row: house
rows: houses
population: houses in this neighbourhood
credit: OpenIntro (Çetinkaya-Rundel, Diez and others), from Zillow listings of November 2020
share: true
columns:
  price:
    label: sale price
    unit: $
  bed:
    label: number of bedrooms
    unit: bedrooms
    unit_one: bedroom
  bath:
    label: number of bathrooms
    unit: bathrooms
    unit_one: bathroom
  area:
    label: floor area
    unit: square feet
    unit_one: square foot
  type:
    label: type of home
  year_built:
    label: year built
  heating:
    label: heating system
    type: text
    share: true
  cooling:
    label: cooling system
    type: category
    levels: [other, central]
  parking:
    type: text
    share: true
  lot:
    label: lot size
    unit: acres
  hoa:
    label: homeowners' association fee
    type: text
    share: true
