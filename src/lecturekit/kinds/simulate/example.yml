steps:
  summer:
    kind: simulate
    n: 90
    row: day
    columns:
      temperature:
        family: normal
        mean: 22
        sd: 4
        unit: °C
      ice_creams:
        label: ice creams sold
        family: poisson
        mean: exp(2 + 0.1 * temperature)
