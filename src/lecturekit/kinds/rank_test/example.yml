dataset: duke_forest
steps:
  cooling:
    kind: rank_test
    column: price
    by: cooling
