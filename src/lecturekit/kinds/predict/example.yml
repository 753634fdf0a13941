dataset: duke_forest
steps:
  fit:
    kind: regression
    formula: price ~ area
  new_houses:
    kind: predict
    model: fit
    at:
      area: [2000, 3000, 8000]
