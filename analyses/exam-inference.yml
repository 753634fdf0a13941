title: Comparing means and testing a proportion
subtitle: Examination
dataset: penguins
report: exam-inference
seed: 2103

variables:
  group: sex                  # a category with two levels

variants:
  count: 4
  sample: 36
  choose:
    measure: [body_mass_g, flipper_length_mm]   # numbers
  partial_credit: optional  # Canvas cannot give any for a named mistake

steps:
  comparison:
    kind: t_test
    column: $measure
    by: $group
    level: 0.95
    alpha: 0.05
  seeds:
    kind: simulate
    n: 150
    row: seed
    columns:
      germinated:
        family: bernoulli
        p: 0.74
        levels: ["no", "yes"]
  claim:
    kind: proportion_test
    dataset: seeds
    column: germinated
    success: "yes"
    p: 0.8
    method: score
    alpha: 0.05

expect:
  - that: not comparison.paired and comparison.df >= 8
    message: Part A needs two independent groups, each of several rows.
  - that: abs(claim.statistic) > 0.5
    message: Near zero, a wrong method would give the right statistic.
  - that: abs(comparison.p_value - 0.05) > 0.015
    message: A statistic rounded to one decimal must fall clearly to one side of the critical value.
