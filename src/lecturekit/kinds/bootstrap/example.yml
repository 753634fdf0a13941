dataset: duke_forest
steps:
  typical_price:
    kind: bootstrap
    statistic: mean
    column: price
    methods: [percentile, bca]
