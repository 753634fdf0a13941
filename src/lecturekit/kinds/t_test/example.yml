dataset: duke_forest
steps:
  cooling:
    kind: t_test
    column: price
    by: cooling
