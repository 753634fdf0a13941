dataset: insurance
steps:
  smoking:
    kind: proportion_test
    column: smoker
    success: "yes"
    by: sex
