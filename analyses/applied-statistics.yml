title: Statistics for machine learning
subtitle: Expectation, tests, likelihood and Bayes' rule
report: applied-statistics
seed: 3

# Described here, since this lecture reads survival and class as categories, not as numbers.
dataset:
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
      levels: {0: died, 1: survived}
    pclass:
      label: passenger class
      levels: {1: first, 2: second, 3: third}
    age:
      unit: years
    fare:
      unit: £
    embarked:
      label: port of embarkation
      levels: {C: Cherbourg, Q: Queenstown, S: Southampton}
variables:
  measure: age              # a number: correlated, compared between groups, and its mean estimated
  other: fare               # a second number
  group: sex                # two levels
  label: survived           # the category that a classifier would predict
  features: [sex, pclass, embarked]
  prior_mean: 40            # a belief about the mean of `measure`, before seeing any data
  prior_sd: 5
remarks:
  context: >-
    The ship sank in April 1912, and predicting who survived is a favourite first exercise in
    classification.
  correlation: >-
    A few fares are far above the rest, so the normal model is a poor one here and the p-value is
    only approximate. Families also travelled together on one ticket, so the rows are not quite
    independent.

datasets:
  experiment:
    dataset:
      title: Tosses of a coin
      row: toss
      rows: tosses
      population: all tosses of this coin
      share: true
      values:
        # Type your class's own tosses here: every number and sentence follows them.
        side: [H, H, T, H, H, T, H, H, H, T, H, T, H]
    variables:
      outcome: side

steps:
  # Expected value and variance
  single:
    kind: distribution
    family: bernoulli
    p: 0.75
  counts:
    kind: distribution
    dataset: experiment
    column: $outcome
    family: binomial
    p: [0.5, 0.75]
  pair:
    kind: correlation
    x: $measure
    y: $other
    method: pearson

  # Tests
  normal_tail:
    kind: distribution
    family: normal
    mean: 50
    sd: 2
    label: the sample mean
    observed: 54.2
    shade:
      beyond: 54.2
    figure:
      x_label: Sample mean
  chi_tail:
    kind: distribution
    family: chi_square
    df: 4
    label: the statistic
    observed: 8.5
    shade:
      at_least: 8.5
    figure:
      x_label: Chi-square statistic
  small_study:
    kind: power
    effect: 0.5
    n: 20
  plan:
    kind: power
    effect: 0.5
    power: 0.8
  finer_plan:
    kind: power
    effect: 0.25
    power: 0.8
  means:
    kind: t_test
    column: $measure
    by: $group

  # The tosses
  fair:
    kind: likelihood
    dataset: experiment
    column: $outcome
    candidates: 0.5
  one_sided:
    kind: proportion_test
    dataset: experiment
    column: $outcome
    p: 0.5
    method: exact
    alternative: greater
    figures:
      "null":
        x_label: Count
  two_sided:
    kind: proportion_test
    dataset: experiment
    column: $outcome
    p: 0.5
    method: exact
  coins:
    kind: likelihood
    dataset: experiment
    column: $outcome
    candidates: [0.85, 0.75]

  # Bayes' rule
  alarm:
    kind: bayes
    evidence: an alarm
    prior:
      fraud: 0.01
      honest: 0.99
    likelihood:
      fraud: 0.95
      honest: 0.05
    loss:
      hold the payment:
        fraud: 0
        honest: 1
      let it through:
        fraud: 20
        honest: 0
  even_odds:
    kind: bayes
    dataset: experiment
    column: $outcome
    candidates: [0.85, 0.75]
  long_odds:
    kind: bayes
    dataset: experiment
    column: $outcome
    candidates: [0.85, 0.75]
    prior: [0.8, 0.2]
  any_coin:
    kind: bayes
    dataset: experiment
    column: $outcome
    threshold: 0.5
  few:
    kind: simulate
    population: data
    where: "!is.na($measure)"
    n: 10
  mean_of_few:
    kind: bayes
    dataset: few
    column: $measure
    prior:
      family: normal
      mean: $prior_mean
      sd: $prior_sd
  mean_of_all:
    kind: bayes
    column: $measure
    prior:
      family: normal
      mean: $prior_mean
      sd: $prior_sd

  # Categories
  crossed:
    kind: contingency
    x: $group
    y: $label
  ranked:
    kind: contingency
    x: $features
    y: $label
    rank: true

expect:
  - that: not data.has_repeated_ids
    message: >-
      The lecture's tests assume independent rows, so its data must have one row for each `id`. Keep one row for each, or
      average them, in the data file.
