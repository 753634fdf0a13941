extends: slr-inference
dataset: ames
variables:
  response: sale_price
  predictor: gr_liv_area
