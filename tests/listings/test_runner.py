"""`check_listings` accepts listings that agree with a step, and fails on those that do not."""

from types import SimpleNamespace

import pytest
from listing_fixtures import DATASET, SOURCE, render_text
from listing_runner import LANGUAGES, Output, check_listings

from lecturekit.listings import DataSource, Selection

X, Y = DATASET.frame["x"], DATASET.frame["y"]
MEAN = ("print({{ series('x') }}.mean())", "mean({{ series('x') }})")
SCATTER = (
    'ggplot({{ frame() }}, aes("x", "y")) + geom_point()',
    "ggplot({{ frame() }}, aes(x, y)) + geom_point()",
)


def make_step(step=MEAN, mean=None, source=SOURCE):
    def render(templates):
        return render_text(*templates, result=SimpleNamespace(rows=Selection(source, ("x", "y"))))

    rows = [{"name": "x", "mean": mean or X.mean(), "sd": X.std()}]
    return SimpleNamespace(
        listing=render(step),
        values={"x": {"mean": X.mean()}},
        tables={"means": SimpleNamespace(rows=rows, listing=render(MEAN))},
        figures={"scatter": SimpleNamespace(listing=render(SCATTER))},
        used_columns=frozenset("xy"),
    )


def check(step, language, **options):
    return check_listings(step, [DATASET], language, hidden={"means": ["sd"]}, **options)


@pytest.mark.parametrize("language", LANGUAGES)
def test_check_listings_accepts_agreement(language):
    coordinates = {"scatter": {"x": X, "y": Y}}
    outputs = check(make_step(), language, values=["x.mean"], coordinates=coordinates)
    assert list(outputs) == ["step", "tables.means", "figures.scatter"]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        ({"mean": X.mean() + 0.001}, {}, "mean = .* is not shown"),
        ({}, {"coordinates": {"scatter": {"x": Y}}}, "values of x are not plotted"),
        ({"step": ["a = 2\nprint(a)"]}, {"values": {"a": "x.mean"}}, "a is .*, expected"),
        ({"step": ["a = 2"]}, {}, "nothing is printed"),
        ({"step": ["print(1)\n" * 26]}, {}, "26 lines"),
        ({"step": ["{{ series('x') }} = 1"]}, {}, "changes the"),
        ({"step": ["print(np.log(-1))", "log(-1)"]}, {}, "invalid value|NaNs produced"),
    ],
)
def test_check_listings_rejects_disagreement(step, options, message, language):
    with pytest.raises((AssertionError, RuntimeWarning), match=message):
        check(make_step(**step), language, **options)


@pytest.mark.slow
def test_monte_carlo_tolerance_applies_only_to_r():
    r = """
        set.seed(1)
        {{ frame() }} |> specify(response = x) |> generate(reps = 200, type = "bootstrap") |> calculate(stat = "mean") |> get_confidence_interval(level = 0.01)"""  # noqa: E501
    step = make_step(("print(1.01 * {{ series('x') }}.mean())", r))
    options = {"values": ["x.mean"], "monte_carlo": {"rel": 0.05}}
    check(step, "r", **options)
    with pytest.raises(AssertionError, match="is not shown"):
        check(step, "python", **options)


@pytest.mark.slow
def test_simulated_frame_is_replaced_in_r():
    code = render_text("survey <- data.frame(x = rnorm(5), y = rnorm(5))")
    source = DataSource.from_code("survey", {name: DATASET[name] for name in "xy"}, {"r": code.r})
    assert "rnorm" in make_step(source=source).listing.r.text
    check(make_step(source=source), "r", values=["x.mean"])


@pytest.mark.parametrize(
    ("text", "number", "expected"),
    [
        ("1.167e+05", 116652.3, True),
        ("116652", 116652.3, True),
        ("0.000", 1e-9, True),
        ("<2e-16", 1e-30, True),
        ("1", 1.3, False),
        ("0.5", 0.53, False),
        ("-2.50", 2.5, False),
        ("x2", 2, False),
    ],
)
def test_printed_number_matches_at_its_precision(text, number, expected):
    assert Output(text, {}, None).has_number(number) == expected
