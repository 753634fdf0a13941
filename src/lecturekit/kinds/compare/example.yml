dataset: insurance
steps:
  small:
    kind: regression
    formula: charges ~ age + bmi + smoker
  large:
    kind: regression
    formula: charges ~ age + bmi * smoker
  both:
    kind: compare
    models: [small, large]
