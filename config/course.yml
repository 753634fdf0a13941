title: Statistics from data
date: 2027-01-04
paper: a4
listings: [python, r]

# What the site publishes, in order. To release a lecture's answers too, write
#   - name: slr-inference
#     answers: true
lectures:
  - statistical-inference
  - slr-inference
  - data-modeling
  - applied-statistics
  - bootstrap
  - slr-ames
  - slr-faithful
