"""Each exported key, recomputed from the data file inside the same export."""

import io
import re
from decimal import Decimal

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from assessments import SPEC
from platform_files import (
    OUTPUT_DIRECTORY,
    export_files,
    extract_visible_text,
    read_canvas,
    read_moodle,
)

VARIANT_COUNT = 12
TEMPLATE = """\
The predictor is << roles.predictor >>.

::: {.exercise #exr-slope}
<< ask_number(fit.terms[roles.predictor].estimate, decimals=3) >>
:::

::: {.exercise #exr-percent}
<< ask_number(fit.r_squared, decimals=1, percent=true) >>
:::

::: {.exercise #exr-decision}
<< ask_choice({"Reject": fit.significant, "Retain": not fit.significant}) >>
:::
"""


def compute_answers(markup, csv):
    predictor = re.search(r"The predictor is (\w+)", extract_visible_text(markup))[1]
    fit = smf.ols(f"harvest ~ {predictor}", pd.read_csv(io.BytesIO(csv))).fit()
    assert fit.nobs == 25
    return [
        Decimal(f"{fit.params[predictor]:.3f}"),
        Decimal(f"{100 * fit.rsquared:.1f}"),
        "Reject" if fit.pvalues[predictor] < 0.05 else "Retain",
    ]


@pytest.fixture
def exported_course(course):
    spec = SPEC.replace("count: 4", f"count: {VARIANT_COUNT}")
    export_files(course, "moodle,canvas", TEMPLATE, spec)
    return course


def test_moodle_keys_match_statsmodels(exported_course):
    answers = []
    for question in read_moodle(exported_course):
        expected = compute_answers(question.text, question.read_files()["data.csv"])
        keys = [text for f in question.fields for credit, text, _ in f.alternatives if credit == 1]
        assert keys == [f"{expected[0]}:0.001", f"{expected[1]}:0.1", expected[2]]
        answers.append(expected)
    slopes, _, decisions = zip(*answers, strict=True)
    assert len(set(slopes)) == VARIANT_COUNT
    assert min(slopes) < 0 < max(slopes)
    assert set(decisions) == {"Reject", "Retain"}


def test_canvas_keys_match_statsmodels(exported_course):
    groups = read_canvas(exported_course).groups
    assert [len(items) for _, items in groups] == [VARIANT_COUNT] * 3
    for index, (_, items) in enumerate(groups):
        for item in items:
            expected = compute_answers(item.text, item.read_linked_file("a", "href"))[index]
            if item.choices:
                assert [item.choices[ident] for ident in item.correct_idents] == [expected]
            else:
                unit = Decimal(1).scaleb(expected.as_tuple().exponent)
                assert item.limits == [expected - unit, expected + unit]


def test_exports_are_independent_of_batches(course, monkeypatch):
    export_files(course, "moodle,canvas", TEMPLATE)
    expected = course.read_files(OUTPUT_DIRECTORY)
    monkeypatch.setattr("lecturekit.assessment.batches._MAX_BATCH_SIZE", 3)
    export_files(course, "moodle,canvas", TEMPLATE)
    assert course.read_files(OUTPUT_DIRECTORY) == expected
