dataset: titanic
steps:
  class_and_survival:
    kind: contingency
    x: pclass
    y: survived
