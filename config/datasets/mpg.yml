package: plotnine/mpg
title: Fuel economy of popular cars, 1999 and 2008
row: car
rows: cars
population: popular cars of those years
credit: US Environmental Protection Agency, through ggplot2 and plotnine
share: true
columns:
  displ:
    label: engine size
    unit: litres
  year:
    label: model year
  cyl:
    label: number of cylinders
    unit: cylinders
    unit_one: cylinder
  trans:
    label: transmission
  drv:
    label: drive
    levels:
      4: four-wheel drive
      f: front-wheel drive
      r: rear-wheel drive
  cty:
    label: city fuel economy
    unit: miles per gallon
    unit_one: mile per gallon
  hwy:
    label: highway fuel economy
    unit: miles per gallon
    unit_one: mile per gallon
  fl:
    label: fuel type
    levels:
      c: natural gas
      d: diesel
      e: ethanol
      p: premium petrol
      r: regular petrol
  class:
    label: vehicle class
    levels:
      2seater: two-seater
      compact: compact
      midsize: midsize
      minivan: minivan
      pickup: pickup
      subcompact: subcompact
      suv: SUV
