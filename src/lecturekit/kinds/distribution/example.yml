steps:
  heads:
    kind: distribution
    family: binomial
    n: 13
    p: 0.5
    label: number of heads
    shade:
      at_least: 9
