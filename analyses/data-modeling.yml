title: Modelling data, to explain and to predict
dataset: titanic
report: data-modeling
seed: 2

variables:
  response: survived                  # two outcomes
  predictors: [pclass, sex]           # the first model
  additions: [age, fare, sibsp]       # added to it later

remarks:
  context: >-
    The Titanic sank in April 1912 with too few lifeboats for those aboard.
    Survival is coded 1 for a passenger who lived, and class runs from 1 (first) to 3 (third).
  confounder: >-
    Class was not assigned by lot: it went with wealth, age, language and the position of a
    passenger's cabin.
  independence: Families travelled together, and often lived or died together.

datasets:
  measured:                           # for least squares, overfitting and the last exercises
    dataset: house_prices
    variables:
      response: price                 # a number
      predictor: lotsize              # a number
      additions: [bedrooms, bathrooms, stories, aircon]
    remarks:
      context: The houses were sold in Windsor, Ontario, in 1987.

steps:
  few:
    kind: simulate
    population: measured
    n: 30
  line:
    kind: regression
    dataset: few
    formula: $response ~ $predictor
    draw: residuals

  linear:
    kind: regression
    formula: $response ~ $predictors
  robust:
    kind: regression
    formula: $response ~ $predictors
    robust: hc3
    draw: []
  logistic:
    kind: regression
    formula: $response ~ $predictors
    family: binomial
  both:
    kind: compare
    models: [robust, logistic]
    labels: [the linear model, the logistic model]

  wider:
    kind: regression
    formula: $response ~ $predictors + $additions
    robust: hc3
    draw: []
  added:
    kind: compare
    models: [robust, wider]
    labels: [the first model, the wider model]

  wider_logistic:
    kind: regression
    formula: $response ~ $predictors + $additions
    family: binomial
    draw: []
  unseen:
    kind: cross_validation
    models: [logistic, wider_logistic]
    labels: [the first model, the wider model]
  curves:
    kind: cross_validation
    models: line
    degrees: 7

  simple:
    kind: regression
    dataset: measured
    formula: $response ~ $predictor
    robust: hc3
    draw: []
  multiple:
    kind: regression
    dataset: measured
    formula: $response ~ $predictor + $additions
    robust: hc3
    draw: []
  checks:
    kind: diagnostics
    model: multiple
    draw: residuals
  contest:
    kind: cross_validation
    models: [simple, multiple]
    labels: [the simple model, the multiple model]
  forecast:
    kind: predict
    model: multiple

expect:
  - that: linear.linear_probability
    message: The main example needs a response with two outcomes.
  - that: not simple.linear_probability
    message: The `measured` data need a response that is a measurement.
  - that: linear.df == linear.df_resid
    message: The classical summary needs independent rows, so each `id` may have only one.
