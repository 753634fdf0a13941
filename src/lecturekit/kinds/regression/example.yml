dataset: insurance
steps:
  fit:
    kind: regression
    formula: charges ~ age + bmi * smoker
    robust: hc3
