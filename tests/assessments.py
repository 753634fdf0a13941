"""A small assessment in a temporary course, and its variants without any export."""

import csv

import numpy as np
import pandas as pd
from document_fixtures import get_quarto

from lecturekit.assessment.variants import VariantGenerator
from lecturekit.spec.analysis import load_analysis
from lecturekit.spec.library import Course

SPEC = """\
title: Reading a slope
dataset:
  file: data/plots.csv
  row: plot
  rows: plots
  share: true
  columns:
    harvest: {unit: kg}
    rain: {unit: mm}
report: homework
variables:
  response: harvest
variants:
  count: 4
  sample: 25
  choose:
    predictor: [rain, shade]
steps:
  fit:
    kind: regression
    formula: $response ~ $predictor
"""
TEMPLATE = """\
<% set slope = fit.terms[roles.predictor].estimate %>
The predictor is << roles.predictor >>.

<< fit.figures.fit >>

::: {.exercise #exr-slope points=2}
What is the slope of $\\hat{y}$?
<< ask_number(slope, decimals=2, mistakes={-slope: mistake("Check the sign.", credit=0.5)}) >>
:::

::: {.answer}
SECRET << fit.interpretation >>
:::

::: {.exercise #exr-decision}
<< ask_choice({"Reject it": fit.significant, "Do not reject it": not fit.significant}) >>
:::

::: {.exercise lines=5}
Explain.
:::
"""


def write_assessment(course, spec=SPEC, template=TEMPLATE):
    """Add the assessment `homework`, and its data, to the `TemporaryCourse` `course`."""
    rng = np.random.default_rng(3)
    rain, shade = rng.uniform(10, 60, 90), rng.uniform(0, 9, 90)
    harvest = 40 + 0.2 * rain - 1.1 * shade + rng.normal(0, 6, 90)
    frame = pd.DataFrame({"harvest": harvest, "rain": rain, "shade": shade}).round(2)
    course.write("data/plots.csv", frame.to_csv(index=False))
    course.write("analyses/homework.yml", spec)
    course.write("reports/homework.qmd", template)


def make_generator(course, name="homework"):
    return VariantGenerator(load_analysis(Course.load(course.root), name), get_quarto().pandoc)


def read_key(course, name="homework"):
    return list(csv.DictReader(course.read(f"build/assessments/{name}/key.csv").splitlines()))
