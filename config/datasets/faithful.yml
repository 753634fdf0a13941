package: plotnine/faithful
title: Eruptions of the Old Faithful geyser
row: eruption
rows: eruptions
population: eruptions of Old Faithful
credit: Härdle (1991) and Azzalini and Bowman (1990), through plotnine
share: true
columns:
  eruptions:
    label: eruption length
    unit: minutes
  waiting:
    label: waiting time
    unit: minutes
