"""Recognises the ordered scales of questionnaires, and puts other levels in R's order."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

_NUMBERED = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?)( ?[-–=.:(] ?[^\W\d].*)?")
# Such as "Agree (4)", "(4) Agree", "4 Agree", "4 stars" and "4/5".
_RATING = re.compile(
    r"\D+ \((-?[0-9])\)|\(?(10|[0-9])(?:\) \D+| [A-Z][a-z]\D*| stars?| ?(?:/|out of) ?(?:5|7|10))"
)
_AMOUNT = r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?"
# Such as "under 18", "18-24 years", "$5 to $10" and "65+".
_BAND = re.compile(
    r"(?:(?P<under>under|below|less than|up to|<)|(?P<over>over|above|more than|>))? ?"
    rf"[$£€]?(?P<low>{_AMOUNT})"
    rf"(?: ?(?:-|–|to) ?[$£€]?{_AMOUNT}|\+| or (?:more|over|older))?(?: [a-z]+)?"
)

# The ranks that one questionnaire offers, out of all those of its family.
type Version = tuple[int, ...]
# The middle rank of a bipolar family.
NEUTRAL_RANK = 4


@dataclass(frozen=True, eq=False)
class ScaleFamily:
    """The answers that questionnaires use for one dimension, such as agreement."""

    synonyms: list[list[str]] = field(doc="The names of each rank, the most usual first.")
    tiers: list[list[Version]] = field(doc="A tier applies if no version of an earlier one fits.")
    is_bipolar: bool = False

    def find_rank(self, level: str) -> int | None:
        """Return the rank of `level`, or None if it is not in this family."""
        name = _normalize_name(level)
        return next((rank for rank, names in enumerate(self.synonyms) if name in names), None)

    def list_versions(self, ranks: Collection[int]) -> list[Version]:
        """Return the versions that offer all of `ranks`, shortest first."""
        fitting = ([each for each in tier if set(ranks) <= set(each)] for tier in self.tiers)
        return sorted(next(filter(None, fitting), []), key=len)


def _make_bipolar_family(negative: str, positive: str) -> ScaleFamily:
    strong = "strongly {0}|very {0}" if positive == "agree" else "very {0}|strongly {0}"
    degrees = [
        "extremely {0}",
        strong + "|completely {0}|totally {0}|{0} strongly",
        "{0}|moderately {0}|mostly {0}",
        "somewhat {0}|slightly {0}|fairly {0}|tend to {0}|{0} somewhat|{0} a little",
    ]
    middle = (
        f"neutral|undecided|neither|unsure|not sure|neither {positive} nor {negative}"
        f"|neither {negative} nor {positive}|neither {positive} or {negative}"
    )
    steps = [
        *(degree.format(negative) for degree in degrees),
        middle,
        *(degree.format(positive) for degree in reversed(degrees)),
    ]
    # The negative half of each version, which exists with and without the neutral rank.
    halves = [
        [(2,), (1, 2), (1, 3), (0, 3)],
        [(2, 3), (0, 2), (1, 2, 3), (0, 2, 3), (0, 1, 3)],
        [(0, 1, 2), (0, 1, 2, 3)],
    ]
    tiers = [
        [
            (*half, *neutral, *(8 - rank for rank in reversed(half)))
            for half in tier
            for neutral in ((), (NEUTRAL_RANK,))
        ]
        for tier in halves
    ]
    return ScaleFamily([step.split("|") for step in steps], tiers, is_bipolar=True)


def _make_family(order: str, *tiers: str) -> ScaleFamily:
    """Parse `order` (ranks joined by `<`) and `tiers` (versions joined by `;`, names by `,`)."""
    synonyms = [step.split("|") for step in order.split(" < ")]
    ranks = {name: rank for rank, names in enumerate(synonyms) for name in names}
    versions = [
        [tuple(ranks[name] for name in version.split(", ")) for version in tier.split("; ")]
        for tier in tiers
    ]
    return ScaleFamily(synonyms, versions or [[tuple(range(len(synonyms)))]])


def _make_intensity_family(adjective: str = "") -> ScaleFamily:
    """Return the family from "not at all `adjective`" to "extremely `adjective`"."""
    family = _make_family(
        f"not at all{'|not' * bool(adjective)} < slightly|a little < somewhat < moderately"
        " < quite a bit|quite < very|a lot|very much < extremely",
        "not at all, slightly, moderately, very, extremely; not at all, slightly, somewhat, very;"
        " not at all, slightly, somewhat, very, extremely;"
        " not at all, slightly, moderately, quite, extremely;"
        " not at all, slightly, somewhat, quite, very",
    )
    synonyms = [[f"{name} {adjective}".strip() for name in names] for names in family.synonyms]
    return replace(family, synonyms=synonyms)


_ADJECTIVES = (
    "important satisfied likely comfortable confident useful helpful interested interesting "
    "familiar concerned worried effective difficult"
)
_FAMILIES = (
    _make_bipolar_family("disagree", "agree"),
    _make_bipolar_family("dissatisfied", "satisfied"),
    _make_bipolar_family("unsatisfied", "satisfied"),
    _make_bipolar_family("unlikely", "likely"),
    _make_bipolar_family("unhappy", "happy"),
    _make_bipolar_family("unimportant", "important"),
    _make_bipolar_family("uncomfortable", "comfortable"),
    _make_bipolar_family("difficult", "easy"),
    _make_bipolar_family("hard", "easy"),
    _make_bipolar_family("negative", "positive"),
    _make_family(
        "never < almost never|very rarely < rarely|seldom < occasionally < sometimes"
        " < often|frequently < usually < very often|most of the time < almost always < always",
        "never, rarely, sometimes, often, always; never, rarely, sometimes, often;"
        " never, sometimes, often, always; never, sometimes, often; never, sometimes, always",
        "never, rarely, sometimes, often, very often; never, rarely, sometimes, very often, always;"
        " never, rarely, sometimes, usually, always; never, rarely, occasionally, often, always;"
        " never, rarely, sometimes, often, almost always; never, sometimes, usually, always;"
        " almost never, rarely, sometimes, often, almost always;"
        " never, almost never, sometimes, often, very often",
    ),
    _make_family(
        "never < yearly < monthly < weekly < daily",
        "never, monthly, weekly, daily",
        "never, yearly, monthly, weekly, daily",
    ),
    _make_family(
        "terrible < very poor|very bad < poor|bad < below average < fair"
        " < average|ok|okay|neutral|satisfactory < above average < good < very good < excellent",
        "poor, good; poor, fair, good; poor, average, good; poor, fair, good, excellent;"
        " poor, average, good, excellent; poor, fair, good, very good, excellent;"
        " very poor, poor, fair, good, very good; very poor, poor, average, good, very good;"
        " very poor, poor, fair, good, excellent; very poor, poor, average, good, excellent",
        "terrible, poor, average, good, excellent; poor, fair, average, good, excellent;"
        " poor, average, good, very good, excellent; poor, below average, average, good, excellent;"
        " poor, below average, average, above average, excellent",
    ),
    _make_family(
        "none < very low < low < medium|moderate|mid|middle|normal|average < high < very high",
        "low, high; low, medium, high",
        "very low, low, medium, high, very high; low, medium, high, very high;"
        " none, low, medium, high",
    ),
    _make_family(
        "none < mild < moderate < severe < very severe",
        "mild, severe; mild, moderate, severe; none, mild, moderate, severe",
        "none, mild, moderate, severe, very severe",
    ),
    _make_family(
        "very small < small < medium < large < very large",
        "small, large; small, medium, large",
        "small, medium, large, very large; very small, small, medium, large, very large",
    ),
    _make_intensity_family(),
    *map(_make_intensity_family, _ADJECTIVES.split()),
    _make_family(
        "beginner|novice < intermediate < advanced < expert",
        "beginner, advanced; beginner, intermediate, advanced",
        "beginner, intermediate, advanced, expert",
    ),
    _make_family("freshman < sophomore < junior < senior"),
)


def _normalize_name(level: str) -> str:
    return re.sub(r"[_ ]+", " ", level.casefold())


def find_family(levels: Collection[str]) -> ScaleFamily | None:
    """Return the family with all of `levels`, if any. Of several, the most usual version wins."""

    def find_tier(family: ScaleFamily) -> int:
        ranks = set(map(family.find_rank, levels))
        fits = (any(ranks <= set(version) for version in tier) for tier in family.tiers)
        return next((index for index, is_fit in enumerate(fits) if is_fit), len(_FAMILIES))

    fitting = (each for each in _FAMILIES if all(each.find_rank(x) is not None for x in levels))
    return min(fitting, key=find_tier, default=None) if levels else None


def find_known_order(levels: Iterable[str], min_count: int = 3) -> list[str] | None:
    """Return `levels` in ascending order, if `min_count` or more are of one family, or bands."""
    levels = list(levels)
    if len(levels) < min_count:
        return None
    if family := find_family(levels):
        return sorted(levels, key=lambda level: family.find_rank(level) or 0)
    bands = {level: _BAND.fullmatch(_normalize_name(level)) for level in levels}
    starts = {level: _get_band_start(band) for level, band in bands.items() if band}
    if len(levels) == len(set(starts.values())) and not all(map(str.isdigit, levels)):
        return sorted(starts, key=starts.__getitem__)
    return None


def _get_band_start(band: re.Match[str]) -> tuple[float, int]:
    return float(band["low"].replace(",", "")), -1 if band["under"] else int(bool(band["over"]))


def parse_level_number(level: str) -> float | None:
    """Return the number of a level such as `3`, `5 - Very much` or `Agree (4)`, if it has one."""
    match = _NUMBERED.fullmatch(level) or _RATING.fullmatch(level)
    return float(match[1] or match[2]) if match else None


def is_numbered_scale(levels: Collection[str]) -> bool:
    """Return whether `levels` are like `1 - Not at all`, `2`, `3`, `4`, `5 - Very much`."""
    if not 3 <= len(levels) <= 11:
        return False
    matches = [match for level in levels if (match := _NUMBERED.fullmatch(level))]
    numbers = {match[1] for match in matches if re.fullmatch("-?[0-9]{1,2}", match[1])}
    return len(numbers) == len(levels) and sum(bool(match[2]) for match in matches) >= 2


def sort_alphabetically(levels: Iterable[str]) -> list[str]:
    """Return `levels` sorted without regard to case and accents, as in R, and with 2 before 10."""

    def make_key(level: str) -> tuple[list[str | float], str]:
        letters = unicodedata.normalize("NFKD", level.casefold())
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        parts = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", plain)
        return [float(p) if i % 2 else p for i, p in enumerate(parts)], level.swapcase()

    return sorted(levels, key=make_key)
