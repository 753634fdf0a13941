title: A confidence interval for a mean
subtitle: Quiz
dataset: penguins
report: quiz-mean
seed: 2102

variants:
  count: 20
  sample: 16
  choose:
    measure: [flipper_length_mm, bill_length_mm, body_mass_g]   # numbers
  partial_credit: optional  # Canvas cannot give any for a named mistake

steps:
  sample:
    kind: summary
    columns: [$measure]
  mean:
    kind: t_test
    column: $measure
    level: 0.95
    alpha: 0.05

expect:
  - that: sample.n >= 8 and sample.sd > 0
    message: The interval needs at least 8 values that are not all equal.
  - that: mean.n == sample.n
    message: The formulas need independent rows, so each `id` may have only one.
