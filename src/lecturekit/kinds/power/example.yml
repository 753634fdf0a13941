steps:
  plan:
    kind: power
    effect: 0.5
    power: 0.8
