package: plotnine/midwest
title: Counties of the American Midwest
row: county
rows: counties
population: counties in these five states
credit: US census figures in the R package ggplot2, through plotnine
share: true
columns:
  PID:
    label: county number
    type: text
    share: true
  county:
    type: text
    share: true
  state:
    levels:
      IL: Illinois
      IN: Indiana
      MI: Michigan
      OH: Ohio
      WI: Wisconsin
  inmetro:
    label: metropolitan status
    levels:
      0: non-metropolitan
      1: metropolitan
  category:
    label: county category
  popdensity:
    label: population density
  poptotal:
    label: population
    unit: people
    unit_one: person
  popwhite:
    label: white population
    unit: people
    unit_one: person
  popblack:
    label: Black population
    unit: people
    unit_one: person
  popamerindian:
    label: American Indian population
    unit: people
    unit_one: person
  popasian:
    label: Asian population
    unit: people
    unit_one: person
  popother:
    label: population of other races
    unit: people
    unit_one: person
  popadults:
    label: adult population
    unit: people
    unit_one: person
  poppovertyknown:
    label: population of known poverty status
    unit: people
    unit_one: person
  percwhite:
    label: white share of the population
    unit: '%'
  percblack:
    label: Black share of the population
    unit: '%'
  percamerindan:
    label: American Indian share of the population
    unit: '%'
  percasian:
    label: Asian share of the population
    unit: '%'
  percother:
    label: share of other races
    unit: '%'
  perchsd:
    label: high-school completion rate
    unit: '%'
  percollege:
    label: college education rate
    unit: '%'
  percprof:
    label: professional degree rate
    unit: '%'
  percpovertyknown:
    label: share of known poverty status
    unit: '%'
  percbelowpoverty:
    label: poverty rate
    unit: '%'
  percchildbelowpovert:
    label: child poverty rate
    unit: '%'
  percadultpoverty:
    label: adult poverty rate
    unit: '%'
  percelderlypoverty:
    label: elderly poverty rate
    unit: '%'
