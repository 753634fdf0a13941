dataset: penguins
steps:
  bills:
    kind: correlation
    x: bill_length_mm
    y: bill_depth_mm
    by: species
