dataset: insurance
steps:
  regions:
    kind: anova
    column: bmi
    by: region
