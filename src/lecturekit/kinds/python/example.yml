dataset: duke_forest
steps:
  trimmed:
    kind: python
    function: analyses/trimmed_mean.py:trimmed_mean
    arguments:
      column: price
      trim: 0.1
