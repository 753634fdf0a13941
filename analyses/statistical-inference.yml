title: From data to inference
subtitle: Samples, pictures, probability and a first regression
report: statistical-inference
seed: 1

# The case study.
dataset: insurance
variables:
  response: charges                       # a number
  group: smoker                           # a category with two levels
  level: yes                              # the second of those levels
  other: sex                              # another category
  numbers: [age, bmi, children, charges]  # the numbers to explore
  categories: [sex, smoker, region]       # the categories to explore
  measurement: bmi                        # a number to compare with a normal curve
remarks:
  context: >-
    Each row is a person covered by a health insurer in the United States, with the medical costs
    billed in one year. The data were simulated for a textbook, so they describe no real patients.
  shapes: >-
    Medical cost has a second hump, far to the right. Its long tail is not a few stray values to be
    deleted, but a sign that different kinds of people have been mixed together.
  confounder: >-
    In real life, people who smoke may also differ in income, work and diet, and any of these could
    bear on their medical costs.

datasets:
  # A large data set, for choosing charts and bin widths.
  shapes:
    dataset: diamonds
    variables:
      category: cut
      x: carat
      y: price
    remarks:
      zoom: >-
        The counts jump at round weights such as half a carat and one carat, and just below those
        weights there are few stones. Nature has no such preference, so we are seeing the choices of
        the people who cut and sell them.
      scatter: >-
        The cloud stops abruptly at the top, which suggests that dearer stones were left out of the
        data.
  # Two numbers that are more loosely related.
  loose:
    dataset: midwest
    variables:
      x: percollege
      y: percbelowpoverty
    remarks:
      scatter: >-
        Each point is a county, not a person, so the plot cannot tell us whether a graduate is less
        likely to be poor than a neighbour who is not one.
  # A pair whose correlation changes when the rows are split.
  pair:
    dataset: faithful
    variables:
      x: eruptions
      y: waiting
      split: 3                            # a value of x, or a column of groups
    remarks:
      scatter: The geyser has short eruptions and long ones, and few in between.

steps:
  # Populations and samples
  company:
    kind: simulate
    n: 2000
    row: person
    rows: people
    columns:
      emails:
        label: number of e-mails sent
        family: lognormal
        meanlog: 2.7
        sdlog: 0.8
        decimals: 0
  tenths:
    kind: sampling
    population: company
    fraction: 0.1
    scheme: [simple, size_biased]
    reps: 500

  # Choosing a chart
  bars:
    kind: plot
    dataset: shapes
    x: $category
    geom: bar
  widths:
    kind: plot
    dataset: shapes
    x: $x
    bins: [5, 10, 50]
  zoomed:
    kind: plot
    dataset: shapes
    x: $x
    bins: 150
    zoom: 0.9
    mark: [median, quartiles]
  dense:
    kind: plot
    dataset: shapes
    x: $x
    y: $y
  scattered:
    kind: plot
    dataset: loose
    x: $x
    y: $y
  paired:
    kind: plot
    dataset: pair
    x: $x
    y: $y

  # Correlation
  split:
    kind: correlation
    dataset: pair
    x: $x
    y: $y
    by: $split
  parabola:
    kind: simulate
    n: 600
    row: point
    columns:
      x:
        family: uniform
        min: -3
        max: 3
      y:
        family: normal
        mean: x^2
        sd: 0.5
      across:
        label: position
        formula: ifelse(x < -1, "left", ifelse(x < 1, "middle", "right"))
      up:
        label: height
        formula: ifelse(y < 2, "below 2", "2 or more")
  bend:
    kind: plot
    dataset: parabola
    x: x
    y: y
    line: true
    figure: {x_label: x, y_label: y}
  bend_table:
    kind: contingency
    dataset: parabola
    x: across
    y: up
  summer:
    kind: simulate
    n: 120
    row: day
    columns:
      temperature:
        family: normal
        mean: 22
        sd: 4
        unit: °C
      ice_creams:
        label: ice-cream sales
        family: normal
        mean: 20 * temperature
        sd: 35
        decimals: 0
      sunburn:
        label: sunburn cases
        family: poisson
        mean: 2 * temperature
  spurious:
    kind: plot
    dataset: summer
    x: ice_creams
    y: sunburn
    line: true
  adjusted:
    kind: regression
    dataset: summer
    formula: sunburn ~ ice_creams + temperature
    draw: []

  # Probability
  tosses:
    kind: sampling
    population:
      family: bernoulli
      p: 0.5
    success: heads
    running: true
    reps: 200
  fitted:
    kind: plot
    x: $measurement
    density: normal
  bell:
    kind: distribution
    family: normal
    shade:
      middle: 0.95
  arrivals:
    kind: distribution
    family: poisson
    mean: [1, 4, 10]
  student:
    kind: distribution
    family: t
    df: [2, 10]
    against:
      family: normal
  student_tail:
    kind: distribution
    family: t
    df: 10
    shade:
      beyond: 1.96
  limit:
    kind: sampling
    population:
      family: exponential
      rate: 1
    sizes: [2, 10, 100]

  # The case study
  look:
    kind: overview
  described:
    kind: summary
    columns: $numbers
  counts:
    kind: plot
    x: $categories
    geom: bar
  histograms:
    kind: plot
    x: $numbers
    density: kernel
  boxes:
    kind: plot
    x: $numbers
    geom: box
  heat:
    kind: correlation
    columns: [$group, $numbers]
  by_group:
    kind: plot
    x: $group
    y: $response
  means:
    kind: summary
    columns: $response
    by: $group
    statistics: [n, mean, sd, median]
  tally:
    kind: summary
    columns: $group
    by: $other
  crossed:
    kind: contingency
    x: $other
    y: $group

  # Regression
  fit:
    kind: regression
    formula: $response ~ $group
  origin:
    kind: regression
    formula: $response ~ 0 + I($group == $level)
    draw: []
  robust:
    kind: regression
    formula: $response ~ $group
    robust: hc3
    draw: []
  multiple:
    kind: regression
    formula: $response ~ $group + $other + $measurement
    draw: []

expect:
  - that: not data.has_repeated_ids
    message: >-
      The lecture's tests assume independent rows, so its data must have one row for each `id`. Keep one row for each, or
      average them, in the data file.
  - that: not datasets.pair.data.has_repeated_ids
    message: >-
      A correlation's test assumes independent rows, so `pair` must have one row for each `id`. Keep one row for each, or
      average them, in the data file.
  - that: fit.two_level
    message: The lecture compares two groups, so `group` must be a category with two levels.
  - that: not fit.exact
    message: The response does not vary within the groups, so there is no error to estimate.
  - that: abs(origin.focal.estimate - fit.intercept.estimate - fit.slope.estimate) <= fit.sigma / 1e6
    message: "`level` must be the second level of `group`, not its reference."
