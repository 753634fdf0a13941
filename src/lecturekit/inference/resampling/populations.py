"""Where samples come from: a distribution, or the rows of a data set under a scheme."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.prose.probabilities import parse_fraction
from lecturekit.results.numbers import Count
from lecturekit.runtime.options import Column, NumberColumn, Options
from lecturekit.runtime.rows import Rows
from lecturekit.spec.model import Probability
from lecturekit.stats.distributions.families import Distribution, make_distribution
from lecturekit.stats.resampling import schemes

MAX_SAMPLE_SIZE = 2_000_000
_SCHEME_ALIASES = {"random": "simple", "srs": "simple", "with_replacement": "replacement"}


def _normalize_scheme_name(name: Any) -> Any:
    name = name.replace("-", "_") if isinstance(name, str) else name
    return _SCHEME_ALIASES.get(name, name) if isinstance(name, str) else name


Scheme = Annotated[
    Literal[
        "simple", "replacement", "stratified", "cluster", "systematic", "size_biased", "convenience"
    ],
    BeforeValidator(_normalize_scheme_name),
]
Size = Annotated[int, Field(ge=1, le=MAX_SAMPLE_SIZE)]
SCHEME_LABELS = {
    "simple": "simple random",
    "replacement": "with replacement",
    "stratified": "stratified",
    "cluster": "cluster",
    "systematic": "systematic",
    "size_biased": "size-biased",
    "convenience": "convenience",
}
WEIGHTED_SCHEMES = ("size_biased", "convenience")
GROUPED_SCHEMES = ("stratified", "cluster")


class PopulationOptions(Options):
    """The options of the kinds that draw samples."""

    population: str | dict[str, str] | None = None
    """A data set to sample (a slot, a data set of the course or a `simulate` step), or a
    distribution written as `family` and its parameters. It defaults to the step's data set."""
    fraction: Annotated[Probability, BeforeValidator(parse_fraction)] | None = None
    """The sample's size as a share of the population. A size-biased sample takes that share of
    the things that `weight` counts."""
    weight: NumberColumn | None = None
    """For `size_biased`, each row's chance is in proportion to this. For `convenience`, only the
    half of the rows where it is highest can be reached."""
    by: Column | None = None
    """The groups of a `stratified` or `cluster` sample."""


def build_distribution(options: PopulationOptions) -> Distribution | None:
    """Return the distribution that `population` specifies, or None if it is a data set.

    Raises:
        UserError: The distribution is invalid, or another option conflicts with it.
    """
    if not isinstance(options.population, dict):
        if options.population and options.dataset not in (None, options.population):
            message = "`population` and `dataset` name different data sets."
            raise UserError(message, "Keep one of them.", option="population")
        return None
    for key in ("fraction", "weight", "by", "scheme"):
        if getattr(options, key):
            message = f"`{key}` needs a data set as the population, but this one is a distribution."
            raise UserError(message, "Make the population with a `simulate` step.", option=key)
    parameters = dict(options.population)
    try:
        if "family" not in parameters:
            raise UserError("A distribution needs a `family`, such as `family: normal`.")
        family = parameters.pop("family")
        numbers = {key: _parse_number(key, text) for key, text in parameters.items()}
        return make_distribution(family, **numbers)
    except UserError as error:
        error.option = f"population.{error.option}".rstrip(".")
        raise


def _parse_number(key: str, text: str) -> float:
    try:
        return float(parse_fraction(text))
    except ValueError:
        raise UserError(f'`{key}` must be a number, but it is "{text}".', option=key) from None


def check_schemes(options: PopulationOptions, selected: list[Scheme], weight: str | None) -> None:
    """Raise `UserError` unless `weight` and `by` are set exactly if a selected scheme uses them."""
    requirements = (("weight", weight, WEIGHTED_SCHEMES), ("by", options.by, GROUPED_SCHEMES))
    for key, column, users in requirements:
        selected_users = [scheme for scheme in selected if scheme in users]
        if selected_users and not column:
            raise UserError(f"The scheme `{selected_users[0]}` needs `{key}`.", option="scheme")
        if getattr(options, key) and not selected_users:
            message = f"`{key}` is only for the schemes `{users[0]}` and `{users[1]}`."
            raise UserError(message, option=key)


@dataclass(frozen=True)
class Sampler:
    """One scheme, on one population of rows."""

    rows: Rows
    scheme: Scheme
    keys: np.ndarray = field(doc="Each row's weight, group number or index, as the scheme needs.")
    column: str | None = field(default=None, doc="The column of weights or groups.")

    @property
    def label(self) -> str:
        """The label of `column`, or empty."""
        return self.rows[self.column].label if self.column else ""

    @property
    def description(self) -> str:
        """The scheme as a phrase that follows "drawn"."""
        return {
            "simple": "at random without replacement",
            "replacement": "at random with replacement",
            "stratified": f"at random within each group by {self.label}, in proportion to its size",
            "cluster": f"as whole groups by {self.label}, chosen at random",
            "systematic": "at even steps down the list from a random start",
            "size_biased": f"with replacement and with chances in proportion to {self.label}",
            "convenience": f"at random from only the half with the highest {self.label}",
        }[self.scheme]

    def compute_sample_size(self, fraction: float) -> int:
        """Return `fraction` of the row count, or of the total weight for `size_biased`."""
        total = self.keys.sum() if self.scheme == "size_biased" else self.rows.n
        return max(1, round(fraction * float(total)))

    def draw_indices(self, n: int, reps: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Return an iterator over the row indices of `reps` samples of size `n`.

        Raises:
            UnsupportedDataError: The scheme cannot draw `n` rows.
        """
        max_size = {
            "replacement": MAX_SAMPLE_SIZE,
            "size_biased": MAX_SAMPLE_SIZE,
            "convenience": (self.rows.n + 1) // 2,
        }.get(self.scheme, self.rows.n)
        if n > max_size:
            raise UnsupportedDataError(
                f"A sample of {Count(n)} is too large: this scheme can draw at most "
                f"{self.rows.about.format_count(max_size)}.",
                "Take a smaller sample"
                + (", or use `scheme: replacement`." if n <= MAX_SAMPLE_SIZE else "."),
            )
        samples: Iterator[np.ndarray] = getattr(schemes, f"draw_{self.scheme}_samples")(
            self.keys, n, reps, rng
        )
        return samples


def make_sampler(rows: Rows, scheme: Scheme, weight: str | None, by: str | None) -> Sampler:
    """Return the sampler of `rows` under `scheme`.

    Args:
        rows: The population, with no missing value in the column that `scheme` uses.
        scheme: How to sample.
        weight: The column of weights, for the weighted schemes.
        by: The column of groups, for the grouped schemes.

    Raises:
        UnsupportedDataError: The weights of `size_biased` are negative or all 0.
    """
    if by and scheme in GROUPED_SCHEMES:
        return Sampler(rows, scheme, rows.frame[by].factorize()[0], by)
    if not weight or scheme not in WEIGHTED_SCHEMES:
        return Sampler(rows, scheme, np.arange(rows.n))
    weights = rows.get_scores(weight).to_numpy(float)
    if scheme == "size_biased" and (weights.min() < 0 or not weights.any()):
        raise UnsupportedDataError(
            f"Chances cannot be in proportion to {rows[weight].label}, which is "
            f"{'sometimes negative' if weights.any() else 'always 0'}."
        )
    return Sampler(rows, scheme, weights, weight)
