title: The bootstrap
subtitle: Measuring uncertainty with one sample
report: bootstrap
seed: 100

# The data play the population in the first half, so they need about 100 rows or more.
dataset: ames
variables:
  response: sale_price                        # a number
  predictor: gr_liv_area                      # a number, whose interval collinearity may widen
  adjusted: bedroom_abvgr                     # a number or two levels, seen alone and with the rest
  features: [year_built, garage_cars, full_bath]
  overlapping: [first_flr_sf, second_flr_sf]  # added last; they may repeat what the rest say
remarks:
  adjusted: >-
    In a house of a given size, one more bedroom means smaller rooms.
  overlapping: >-
    In almost every house, the living area is just the first floor plus the second.

datasets:
  binary:
    dataset: titanic
    variables:
      response: survived                      # two outcomes
      features: [sex, pclass, age, sibsp, parch, fare]
    remarks:
      context: The fare largely repeats what the passenger's class already says.

steps:
  means:
    kind: sampling
    column: $response
    scheme: replacement
    sizes: [10, 40, 160]
  maxima:
    kind: sampling
    column: $response
    statistic: maximum
    scheme: replacement
    sizes: 40
    draw: distribution

  sample:
    kind: simulate
    n: 40
    scheme: replacement
    independent: true
  mean_boot:
    kind: bootstrap
    dataset: sample
    column: $response
    methods: [percentile, se]
    stages: true

  coverage:
    kind: sampling
    column: $response
    scheme: replacement
    sizes: 40
    method: percentile
    reps: 1000
    draw: coverage
  tiny:
    kind: sampling
    column: $response
    scheme: replacement
    sizes: 5
    method: percentile
    reps: 1000
    draw: coverage

  median_boot:
    kind: bootstrap
    dataset: sample
    column: $response
    statistic: median
  max_boot:
    kind: bootstrap
    dataset: sample
    column: $response
    statistic: maximum
  lopsided:
    kind: simulate
    n: 40
    scheme: replacement
    independent: true
    # The last condition leaves some rows out even if the median is the minimum.
    where: '!is.na($response) & $response >= median($response) & $response > min($response)'
  lopsided_boot:
    kind: bootstrap
    dataset: lopsided
    column: $response
    demonstrate: failure

  fit:
    kind: regression
    formula: $response ~ $predictor + $adjusted + $features
    robust: hc3
    draw: []
  fit_boot:
    kind: bootstrap
    model: fit
  logit:
    kind: regression
    dataset: binary
    formula: $response ~ $features
    family: binomial
    draw: []
  logit_boot:
    kind: bootstrap
    model: logit

  alone:
    kind: regression
    formula: $response ~ $adjusted
    robust: hc3
    draw: []
  alone_boot:
    kind: bootstrap
    model: alone
  adjusting:
    kind: compare
    intervals: [alone_boot, fit_boot]
    labels: [unadjusted, adjusted]

  crowded:
    kind: regression
    formula: $response ~ $predictor + $adjusted + $features + $overlapping
    robust: hc3
    draw: []
  crowded_boot:
    kind: bootstrap
    model: crowded
    term: $predictor
  widening:
    kind: compare
    intervals: [fit_boot, crowded_boot]
    labels: [smaller model, larger model]
  unseen:
    kind: cross_validation
    models: [fit, crowded]
    labels: [smaller model, larger model]
  overlap:
    kind: diagnostics
    model: crowded
    draw: []
  perfect:
    kind: regression
    formula: $response ~ $predictor + I($predictor / 100)
    demonstrate: failure
    draw: []
