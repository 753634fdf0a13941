steps:
  coin:
    kind: bayes
    sequence: HHTHHTHHHTHTH
    prior:
      family: beta
      a: 10
      b: 10
    threshold: 0.5
