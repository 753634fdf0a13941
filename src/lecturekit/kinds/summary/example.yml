dataset: penguins
steps:
  sizes:
    kind: summary
    columns: [body_mass_g, flipper_length_mm]
    by: species
