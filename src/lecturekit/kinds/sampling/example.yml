steps:
  means:
    kind: sampling
    population:
      family: exponential
      rate: 1
    sizes: [2, 10, 50]
