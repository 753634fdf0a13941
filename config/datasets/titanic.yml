file: data/titanic.csv
title: Passengers of the Titanic
row: passenger
rows: passengers
population: passengers on the Titanic
credit: Kaggle's Titanic training set, through the R package titanic
share: true
columns:
  survived:
    label: survival
    type: number
  pclass:
    label: passenger class
    type: number
  age:
    unit: years
  sibsp:
    label: number of siblings and spouses aboard
  parch:
    label: number of parents and children aboard
  fare:
    unit: £
  embarked:
    label: port of embarkation
    levels:
      C: Cherbourg
      Q: Queenstown
      S: Southampton
