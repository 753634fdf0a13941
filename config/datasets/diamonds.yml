package: plotnine/diamonds
title: Prices of round-cut diamonds
row: diamond
rows: diamonds
population: round-cut diamonds like these
credit: The R package ggplot2, through plotnine
share: true
columns:
  carat:
    label: weight
    unit: carats
  cut:
    type: ordinal
    levels:
      Fair: fair
      Good: good
      Very Good: very good
      Premium: premium
      Ideal: ideal
  color:
    label: colour grade
    type: ordinal
    levels: [D, E, F, G, H, I, J]
  clarity:
    label: clarity grade
    type: ordinal
    levels: [I1, SI2, SI1, VS2, VS1, VVS2, VVS1, IF]
  depth:
    label: relative depth
    unit: '%'
  table:
    label: relative table width
    unit: '%'
  price:
    unit: $
  x:
    label: length
    unit: mm
  y:
    label: width
    unit: mm
  z:
    label: depth
    unit: mm
