dataset: duke_forest
steps:
  fit:
    kind: regression
    formula: price ~ area + bath
  checks:
    kind: diagnostics
    model: fit
