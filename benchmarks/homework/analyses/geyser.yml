title: Waiting for a geyser
dataset: faithful
report: geyser
variants:
  count: 200
  sample: 40
steps:
  fit:
    kind: regression
    formula: waiting ~ eruptions
  forecast:
    kind: predict
    model: fit
    at:
      eruptions: [3]
