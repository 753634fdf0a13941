"""The wording and units for a model's response, and for a change in its linear predictor."""

import math
from dataclasses import dataclass, field

from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import (
    NO_UNIT,
    Number,
    Unit,
    format_percent,
    format_rounded,
)
from lecturekit.results.quantities import PERCENTAGE_POINTS, Scale

# The largest argument of exp() that safely fits in a float.
MAX_EXPONENT = 700
LINK_NAMES = {
    "log": "log",
    "logit": "log odds",
    "probit": "probit",
    "cloglog": "complementary log-log",
    "inverse": "reciprocal",
    "sqrt": "square root",
}
_MODEL_NAMES = {
    ("binomial", "logit"): "logistic regression",
    ("binomial", "probit"): "probit regression",
    ("poisson", "log"): "Poisson regression",
}


@dataclass(frozen=True)
class ResponseScale:
    """Noun phrases for the quantities that a model estimates."""

    name: str = field(doc="The kind of model, such as `logistic regression`.")
    link: str
    mean: str = field(doc="The fitted quantity, such as `mean sale price`.")
    probability: str = field(doc="For an event, `mean` without its article; otherwise empty.")
    linear: str = field(doc="The linear predictor, such as `the log odds that ...`.")
    unit: Unit = field(doc="The unit of the linear predictor.")
    subject: str = field(doc="The quantity that a coefficient is reported to change.")
    base: float | None = field(doc="If set, a change of b multiplies `subject` by base ** b.")
    ratio_name: str
    logged: Variable | None = field(doc="If the response is a logarithm, its argument.")

    @property
    def is_linear_probability(self) -> bool:
        """Whether the linear predictor is itself a probability."""
        return bool(self.probability) and self.link == "identity"

    def compute_ratio(self, change: float) -> float | None:
        """Return the ratio for `change`, or None if effects are additive or it overflows."""
        if self.base is None or abs(change * math.log(self.base)) > MAX_EXPONENT:
            return None
        return float(self.base**change)

    def describe_change(self, change: float) -> str:
        """Return the object of "the model estimates": `mean sale price to be $159.48 higher`."""
        if change == 0:
            return f"{self.subject} to be the same"
        direction = "higher" if change > 0 else "lower"
        if ratio := self.compute_ratio(change):
            percentage = f" ({format_percent(abs(ratio - 1))} {direction})" * (0.001 < ratio < 2)
            return f"{self.subject} to be {format_ratio(ratio)} times as high{percentage}"
        return f"{self.linear} to be {self.format_change(abs(change))} {direction}"

    def format_change(self, change: float) -> Number:
        """Return a change in the linear predictor with its unit."""
        scale = PERCENTAGE_POINTS if self.is_linear_probability else Scale(self.unit.of_difference)
        return scale.format_value(change)


def format_ratio(ratio: float) -> Number:
    """Return `ratio` with enough digits to distinguish it from 1."""
    return Number(ratio, format_rounded(ratio, within=max(abs(ratio - 1), 1e-6)))


def build_response_scale(
    response: Variable,
    event: str,
    log: tuple[float, Variable] | None,
    family: str,
    link: str,
    *,
    has_offset: bool,
) -> ResponseScale:
    """Build the wording for a model.

    Args:
        response: Describes the fitted values of the response.
        event: The meaning of a response of 1, or empty if it is not an indicator.
        log: If the response is a logarithm, its base and its argument.
        family: A key of `FAMILIES`.
        link: A key of `LINKS`.
        has_offset: Whether the log link models a rate.
    """
    label, event_phrase = response.label, f"that {event}"
    # The label of a 0/1 column names its event: "the odds of survival".
    if event == f"{label} is 1" and label not in (response.name, response.name.replace("_", " ")):
        event_phrase = f"of {label}"
    probability = f"probability {event_phrase}" if event else ""
    if event:
        mean = f"the {probability}"
    elif label.split()[0] in ("mean", "average", "median", "the"):
        mean = f"the mean of {label}"
    else:
        mean = f"mean {label}"
    linear = mean
    if link != "identity":
        linear = f"the {LINK_NAMES[link]} {event_phrase if link == 'logit' else f'of {mean}'}"
    family_name = "Poisson" if family == "poisson" else family
    name = _MODEL_NAMES.get((family, link), f"{family_name} model with the {link} link")
    subject, base, ratio_name, logged = linear, None, "", None
    if (family, link) == ("gaussian", "identity"):
        name = "linear probability model" if event else "linear regression"
        if log:
            base, logged = log
            subject, ratio_name = f"the geometric mean of {logged.label}", "ratio"
    elif link == "logit":
        subject, base, ratio_name = f"the odds {event_phrase}", math.e, "odds ratio"
    elif link == "log":
        subject = f"the rate of {label.removeprefix('number of ')}" if has_offset else mean
        base, ratio_name = math.e, "rate ratio" if family == "poisson" else "ratio"
    unit = response.unit if link == "identity" else NO_UNIT
    return ResponseScale(
        name, link, mean, probability, linear, unit, subject, base, ratio_name, logged
    )
