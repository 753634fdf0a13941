file: data/insurance.csv
title: Medical insurance charges
row: policyholder
rows: policyholders
population: policyholders like these
design: simulated
credit: Brett Lantz, Machine Learning with R, through the R package liver
share: true
columns:
  age:
    unit: years
  bmi:
    label: body mass index
    unit: kg/m²
  children:
    label: number of children
    unit: children
    unit_one: child
  smoker:
    label: smoking status
    levels:
      no: non-smoker
      yes: smoker
  region:
    levels:
      northeast: north-east
      northwest: north-west
      southeast: south-east
      southwest: south-west
  charges:
    label: medical cost
    unit: $
