dataset: duke_forest
steps:
  cooling_gap:
    kind: permutation
    statistic: mean
    column: price
    by: cooling
