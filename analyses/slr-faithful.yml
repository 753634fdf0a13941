extends: slr-inference
dataset: faithful
variables:
  response: waiting
  predictor: eruptions
remarks:
  context: >-
    Old Faithful is a geyser in Yellowstone National Park. Its eruptions are of two kinds, short
    and long, so the points form two clusters.
  independence: >-
    These eruptions followed one another, and a short one is nearly always followed by a long one.
