dataset: duke_forest
steps:
  scatter:
    kind: plot
    x: area
    y: price
