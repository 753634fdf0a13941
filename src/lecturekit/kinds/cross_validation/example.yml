dataset: titanic
steps:
  small:
    kind: regression
    formula: survived ~ sex
    family: binomial
  large:
    kind: regression
    formula: survived ~ sex * pclass + age
    family: binomial
  unseen:
    kind: cross_validation
    models: [small, large]
