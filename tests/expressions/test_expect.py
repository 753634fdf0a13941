import pytest

from lecturekit.errors import UserError
from lecturekit.expressions.expect import evaluate_expectation
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count, format_p_value

NAMESPACE = {
    "fit": {"n": Count(98), "terms": {"area": {"estimate": 159.483}}, "r": float("nan")},
    "shuffle": {
        "significant": True,
        "p_value": format_p_value(0.0004),
        "cases": [{"n": 5}, {"n": 9}],
    },
    "roles": {"predictor": Variable("area", "floor area", "number"), "cut": "3"},
}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("fit.n >= 20", True),
        ("not shuffle.significant", False),
        ("shuffle.significant == true and 0 < shuffle.p_value < 0.001", True),
        ("fit.terms[roles.predictor].estimate > 0", True),
        ("abs(fit.terms[$predictor].estimate - 160) < 0.1", False),
        ("shuffle.cases[-1].n > shuffle.cases[0].n + roles.cut", True),
        ('roles.predictor.type in ["number", "ordinal"]', True),
        ('"lot" in fit.terms and fit.terms.lot.estimate > 0', False),
        ("len(fit.terms) == 1", True),
        ("fit.r > 0", False),
        ("not fit.r > 0", False),
        ("9^9^9^9 > 1 / 0", False),
    ],
)
def test_verdicts(text, holds):
    assert evaluate_expectation(text, NAMESPACE).holds is holds


def test_expectation_reports_values_read():
    verdict = evaluate_expectation("fit.terms[roles.predictor].estimate < fit.n", NAMESPACE)
    assert verdict.actual == {"fit.terms[roles.predictor].estimate": "159.483", "fit.n": "98"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shuffle.signficant", 'Did you mean "significant"'),
        ("fti.n > 1", 'Did you mean "fit"'),
        ("fit.n", "true or false"),
        ("fit.terms > 1", "cannot be applied"),
        ("shuffle.cases[2].n > 1", "no item 2"),
        ("roles.predictor.__class__ == 1", "no value"),
        ('roles.predictor["__dict__"] == 1', "no value"),
        ("roles.predictor.amount == 1", "no value"),
        ("fit.clear()", "cannot call"),
        ("open('f')", "cannot call"),
        ("'a' * 1e9 == 'b'", "cannot be applied"),
    ],
)
def test_faults(text, message):
    with pytest.raises(UserError, match=message):
        evaluate_expectation(text, NAMESPACE)
