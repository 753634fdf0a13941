"""Chooses the roles and steps of a first analysis from a data set's columns."""

import re
from dataclasses import dataclass, field

lazy import numpy as np
lazy import pandas as pd

from lecturekit.authoring.labels import normalize_name
from lecturekit.authoring.metadata_columns import list_metadata_columns
lazy from lecturekit.data.dataset import Dataset

ROLES = ("response", "predictor", "group")
_MAX_SUMMARISED, _MAX_PLOTTED, _MAX_LOGGED, _MAX_GROUPS, _MAX_SCALE_LEVELS = 12, 6, 2, 8, 11
_MAX_DISCRETE_VALUES = 7
_HIGH_SKEWNESS = 2
_OUTCOME = re.compile(
    r"\b(?:y|outcome|response|result|final|exam|score|marks?|grade|price|salary|income|cost|yield"
    r"|overall|satisf\w+|survived|passed|(?P<later>after|post(?:.?test)?))\b"
)
# A gradebook computes these from its other columns.
_TOTAL = re.compile(
    r"\b(?:unposted|weighted|(?:current|final) points|current (?:score|grade)|\w+ final score)\b"
    r"|\b(?:total|average)(?: (?:score|marks?|points))?(?: ?[(\[].*)?$|^final score$"
)
# Nothing in a data set is likely to explain these.
_EXOGENOUS = re.compile(
    r"\b(?:age|how old|born|birth year|year of (?:birth|study)|sex|gender)\b"
    r"|^(?:decade|year|quarter|month|week|day|wave|visit|trial|dose)$"
)
_EARLIER = {"after": "before", "post": "pre", "posttest": "pretest", "post-test": "pre-test"}

type StepOptions = dict[str, str | list[str]]


@dataclass(frozen=True)
class Draft:
    """The roles and steps proposed for a new analysis."""

    roles: dict[str, str] = field(default_factory=dict)
    steps: dict[str, StepOptions] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict, doc="By step id.")


def draft_candidate_steps(dataset: Dataset, chosen: dict[str, str]) -> Draft:
    """Return steps for `dataset`. Roles absent from `chosen` follow from names and types."""
    chooser = _StepChooser(dataset, chosen)
    chooser.add_description()
    chooser.add_inference_steps()
    return chooser.draft


class _StepChooser:
    def __init__(self, dataset: Dataset, chosen: dict[str, str]) -> None:
        self.dataset, self.chosen, self.draft = dataset, chosen, Draft()
        frame = self.frame = dataset.frame
        self.words = {name: normalize_name(name) for name in dataset.columns}
        excluded = {dataset.about.id, *list_metadata_columns(dataset)}
        # A column that is mostly empty would take most rows out of a model with it.
        self.value_counts = {
            name: count
            for name in dataset.public_columns
            if name not in excluded
            and 2 * frame[name].count() > len(frame)
            and (count := frame[name].nunique()) > 1
        }
        self.numbers = self.list_columns("number", len(frame))
        continuous = [n for n in self.numbers if self.value_counts[n] > _MAX_DISCRETE_VALUES]
        self.measures = continuous or self.numbers
        self.scales = self.list_columns("ordinal", _MAX_SCALE_LEVELS)
        # Levels that hardly repeat make no groups to compare.
        self.categories = [
            name
            for name in self.list_columns("category", _MAX_GROUPS)
            if 2 * self.value_counts[name] <= frame[name].count()
        ]

    def list_columns(self, column_type: str, max_value_count: int) -> list[str]:
        return [
            name
            for name, count in self.value_counts.items()
            if self.dataset[name].type == column_type and count <= max_value_count
        ]

    def add_description(self) -> None:
        steps, usable = self.draft.steps, self.numbers + self.categories + self.scales
        steps["overview"] = {"kind": "overview"}
        if described := [name for name in self.value_counts if name in usable]:
            steps["summary"] = {"kind": "summary", "columns": described[:_MAX_SUMMARISED]}
        logged = list(filter(self.needs_log, self.measures))[:_MAX_LOGGED]
        if unlogged := [name for name in self.measures if name not in logged]:
            steps["distributions"] = {"kind": "plot", "x": unlogged[:_MAX_PLOTTED]}
        for number, name in enumerate(logged, 1):
            steps[f"skewed_{number}"] = {"kind": "plot", "x": name, "figure": "{x_log: true}"}
        for step, names in {"counts": self.categories, "ratings": self.scales}.items():
            if names:
                steps[step] = {"kind": "plot", "x": names[:_MAX_PLOTTED]}

    def add_inference_steps(self) -> None:
        if not (response := self.chosen.get("response") or self.choose_response()):
            return
        self.draft.roles["response"] = response
        if baseline := self.find_baseline(response):
            kind = "rank_test" if response in self.scales else "t_test"
            pair: StepOptions = {"column": response, "paired_with": baseline}
            self.draft.steps["change"] = {"kind": kind, **pair}
        if group := self.chosen.get("group") or self.choose_group(response, baseline):
            self.draft.roles["group"] = group
            self.add_comparison(response, group)
        if predictor := self.chosen.get("predictor") or self.choose_predictor(response, baseline):
            self.draft.roles["predictor"] = predictor
            self.add_regression(response, predictor)

    def varies_within_id(self, name: str) -> bool:
        key = self.dataset.about.id
        return bool(key and (self.frame[name].groupby(self.frame[key]).nunique() > 1).any())

    def is_named_in_title(self, name: str) -> bool:
        """Return whether the title shares a word with `name`: "Mammal sleep", "Total sleep"."""
        about = self.dataset.about
        title, header = (
            set(re.findall(r"[^\W\d]{4,}", normalize_name(text))) for text in (about.title, name)
        )
        return bool(title & header - {"data", "class", "survey", "year", about.row})

    def choose_response(self) -> str | None:
        """Return a column named like an outcome or like the data set, or else the last."""
        quantities = [
            name
            for name in self.measures
            if self.dataset[name].unit.grouped and not _EXOGENOUS.search(self.words[name])
        ]
        scales = [name for name in self.scales if not _EXOGENOUS.search(self.words[name])]
        outcomes = [n for n in self.numbers + self.categories if _OUTCOME.search(self.words[n])]
        # A pass or a fail is the response, unless the marks behind it are there too.
        has_marks = any(n in outcomes or _TOTAL.search(self.words[n]) for n in quantities)
        events = [] if has_marks else list(filter(self.is_binary, outcomes))
        tiers = [
            # What was measured repeatedly is the subject of the study.
            *(list(filter(self.varies_within_id, names)) for names in (quantities, scales)),
            *(events, quantities, scales, outcomes, self.measures, self.categories, self.scales),
        ]
        available = ([n for n in names if n not in self.chosen.values()] for names in tiers)

        def rank_response(name: str) -> tuple[bool, ...]:
            match, words = _OUTCOME.search(self.words[name]), self.words[name]
            is_total = bool(_TOTAL.search(words))
            return (
                bool(match and match["later"] and self.find_baseline(name)),
                bool(match) and not is_total and bool(re.search(r"\b(?:final|exam)\b", words)),
                bool(match) or (is_total and not self.is_named_in_title(name)),
                self.is_named_in_title(name),
            )

        return max(reversed(next(filter(None, available), [])), key=rank_response, default=None)

    def find_baseline(self, response: str) -> str | None:
        """Return the earlier measurement of a `response` such as "score_after"."""
        parts = self.words[response].split()
        earlier = " ".join(_EARLIER.get(part, part) for part in parts)
        names = (name for name in self.numbers + self.scales if name != response)
        return next((name for name in names if self.words[name] == earlier), None)

    def choose_group(self, response: str, baseline: str | None) -> str | None:
        excluded = [response, baseline, *self.chosen.values()]
        indicators = [name for name in self.numbers if self.value_counts[name] == 2]
        groups = [
            name
            for name in self.categories + indicators * (len(self.frame) >= 10) + self.scales
            # A letter grade or a pass is computed from the marks, so it is no explanation of them.
            if name not in excluded and not _OUTCOME.search(self.words[name])
        ]
        # What is fixed for each individual cannot differ between that individual's occasions.
        is_repeated = self.varies_within_id(response)
        matching = [name for name in groups if self.varies_within_id(name) == is_repeated]
        return next(iter(matching or (groups if is_repeated else [])), None)

    def choose_predictor(self, response: str, baseline: str | None) -> str | None:
        """Return the first number with few gaps. Choosing by fit would invalidate the p-value."""
        frame = self.frame
        if self.dataset[response].type != "number" and frame[response].nunique() != 2:
            return None
        names = [name for name in self.numbers if name not in self.draft.roles.values()]
        return min(
            names,
            key=lambda name: (
                name != baseline,
                self.is_rescaling(name, response),
                bool(_TOTAL.search(self.words[name])),
                name not in self.measures,
                frame[name].count() < 0.9 * len(frame),
                self.is_named_in_title(name),
            ),
            default=None,
        )

    def is_rescaling(self, name: str, response: str) -> bool:
        """Return whether `name` is `response` in other terms, as a percentage is of a mark."""
        if self.dataset[response].type != "number":
            return False
        return bool(abs(self.frame[[name, response]].head(1000).corr().to_numpy()[0, 1]) > 0.9995)

    def is_binary(self, name: str) -> bool:
        return self.frame[name].nunique() == 2 and self.dataset[name].type != "ordinal"

    def add_comparison(self, response: str, group: str) -> None:
        steps, response_type = self.draft.steps, self.dataset[response].type
        if response_type not in ("number", "ordinal") or self.is_binary(response):
            steps["association"] = {"kind": "contingency", "x": "$group", "y": "$response"}
            return
        kind = "t_test" if self.frame[group].nunique() == 2 else "anova"
        if response_type == "ordinal":
            kind = "rank_test"
            steps["by_group"] = {"kind": "plot", "x": "$response", "by": "$group"}
        elif self.dataset.about.id:
            # Repeated measures may rule out the test, and its figure with it.
            steps["by_group"] = {"kind": "plot", "x": "$group", "y": "$response"}
        if self.is_skewed(response):
            kind = "rank_test"
            self.draft.comments["comparison"] = "Ranks, since a few values would decide the means."
        steps["comparison"] = {"kind": kind, "column": "$response", "by": "$group"}

    def add_regression(self, response: str, predictor: str) -> None:
        # Logging one of two skewed numbers would bend a relation that is straight.
        threshold = 1 if self.needs_log(response) or self.needs_log(predictor) else _HIGH_SKEWNESS
        sides = [
            f"log(${role})" if self.needs_log(name, threshold) else f"${role}"
            for role, name in (("response", response), ("predictor", predictor))
        ]
        steps = self.draft.steps
        steps["fit"] = {"kind": "regression", "formula": " ~ ".join(sides)}
        if self.is_binary(response):
            steps["fit"]["family"] = "binomial"
        else:
            steps["checks"] = {"kind": "diagnostics", "model": "fit"}
        if any(side.startswith("log") for side in sides):
            self.draft.comments["fit"] = "Without log(), a few large values would decide the line."

    def is_skewed(self, name: str, threshold: float = _HIGH_SKEWNESS) -> bool:
        return (
            name in self.measures
            and self.value_counts[name] > _MAX_DISCRETE_VALUES
            and self.compute_skewness(name) > threshold
        )

    def needs_log(self, name: str, threshold: float = _HIGH_SKEWNESS) -> bool:
        return (
            self.is_skewed(name, threshold)
            and 0 < 10 * self.frame[name].min() < self.frame[name].max()
            and self.compute_skewness(name, log=True) < self.compute_skewness(name) / 2
        )

    def compute_skewness(self, name: str, *, log: bool = False) -> float:
        values = self.frame[name].dropna().to_numpy()
        with np.errstate(all="ignore"):
            return float(np.abs(np.asarray(pd.Series(np.log(values) if log else values).skew())))
