"""The options of `bootstrap`, and its declaration."""

from typing import Literal

from pydantic import Field

from lecturekit.inference.resampling.options import ResamplingOptions
from lecturekit.inference.resampling.target import check_target
from lecturekit.kinds.framework.kind import Kind
from lecturekit.spec.model import OneOrMore

# A `type` alias would add a `$ref` to the published schema.
Method = Literal["percentile", "se", "basic", "bca"]
METHOD_LABELS: dict[Method, str] = {
    "percentile": "percentile",
    "se": "standard-error",
    "basic": "basic",
    "bca": "BCa",
}


class BootstrapOptions(ResamplingOptions):
    """The options of `bootstrap`."""

    methods: OneOrMore[Method] = Field(["percentile"], min_length=1)
    """The intervals to give. The first is the one that is read in words and drawn."""


KIND = Kind(
    "bootstrap",
    BootstrapOptions,
    summary="Confidence intervals for a statistic or a model's coefficients, by resampling.",
    section=(
        "interpretation",
        "tables.resamples",
        "figures.resamples",
        "figures.lines",
        "figures.distribution",
        "shape",
        "tables.intervals",
        "across_terms",
        "tables.coefficients",
        "figures.coefficients",
    ),
)
KIND.check(check_target)
