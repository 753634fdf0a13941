title: Inference for a slope
dataset: duke_forest
report: slr-inference
seed: 119

variables:
  response: price             # a number
  predictor: area             # a number, or a category with two levels

remarks:
  context: >-
    Duke Forest is a neighbourhood of Durham, North Carolina, beside Duke University.
    The listings were collected in November 2020.
  confounder: >-
    Larger houses may also stand on larger lots, or be newer or better kept, and buyers pay for
    those things too.
  independence: >-
    Houses on one street share a setting and a market, so their prices may not be independent.

steps:
  look:
    kind: overview
    columns: [$response, $predictor]
  scatter:
    kind: plot
    x: $predictor
    y: $response
  fit:
    kind: regression
    formula: $response ~ $predictor
    draw: [fit, error_curves]
  interval:
    kind: bootstrap
    model: fit
    methods: [percentile, se]
    stages: true
  shuffle:
    kind: permutation
    model: fit
    stages: true
  checks:
    kind: diagnostics
    model: fit
    draw: [residuals, qq]
  side_by_side:
    kind: compare
    intervals: [interval, fit]

expect:
  - that: fit.df_model == 1
    message: The lecture is about one slope, so the predictor must be a number or have two levels.
  - that: not fit.exact
    message: Points that lie exactly on a line leave no uncertainty to teach.
  - that: not fit.linear_probability
    message: The lecture's normal model needs a response that is measured, not a yes or no.
  - that: fit.df == fit.df_resid
    message: The lecture's formulas need independent rows, so each `id` may have only one.
