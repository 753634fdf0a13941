"""Says how two snapshots differ: conclusions first, then numbers, then why."""

import math
import re
from collections.abc import Iterator
from typing import Any

from lecturekit.results.numbers import format_rounded

Snapshot = dict[str, Any]

# Relative tolerances. The strict one applies when only the data or the spec can be the cause.
_TOLERANCE, _STRICT_TOLERANCE = 1e-6, 1e-7
# Of log(p), since a tail probability magnifies its statistic's error. From SciPy 1.17 to 1.18,
# Shapiro-Wilk's W moved by up to 1e-9, and its p-value by up to 3e-6.
_P_VALUE_TOLERANCE = 1e-5
_P_VALUE_PATH = re.compile(r"(?:^|[._])p(?:_value|_adjusted)?(?:\.total|\[\d+\])?$")
_WORDING_PATH = re.compile(r"(?:^|\.)(?:reading|per)$")
# What arithmetic leaves of an exact zero, at most, and as a share of a step's largest value.
_ZERO_NOISE, _ZERO_SHARE = 1e-9, 1e-12
_NUMBERS_LISTED = 8
_ABSENT = object()


def list_differences(before: Snapshot, now: Snapshot) -> list[str]:
    """Compare two snapshots, ignoring the numerical noise between libraries and processors.

    Args:
        before: The stored snapshot.
        now: The snapshot of the present results.

    Returns:
        The lines of a report, or none if no result moved.
    """
    old_provenance, new_provenance = before.get("provenance", {}), now["provenance"]
    changed = {key for key in new_provenance if old_provenance.get(key) != new_provenance[key]}
    is_strict = bool(changed) and "versions" not in changed
    conclusions: list[str] = []
    numbers: list[str] = []
    for step in dict.fromkeys([*now["steps"], *before["steps"]]):
        if step not in before["steps"] or step not in now["steps"]:
            numbers.append(f"{step}: {'a new step' if step in now['steps'] else 'removed'}")
            continue
        old, new = _flatten_cells(before["steps"][step]), _flatten_cells(now["steps"][step])
        moved = _find_moved_paths(old, new, is_strict=is_strict)
        if before.get("outputs") != now.get("outputs"):
            # Another release recorded it, so neither a new output nor new wording is a change.
            moved = [path for path in moved if path in old and not _WORDING_PATH.search(path)]
        reported = dict(_iterate_changed_conclusions(step, moved, old, new))
        conclusions += reported.values()
        lines = [
            f"{step}.{path}: {_format_change(old, new, path)}"
            for path in moved
            if path not in reported
        ]
        numbers += lines[:_NUMBERS_LISTED]
        if len(lines) > _NUMBERS_LISTED:
            numbers.append(f"{step}: and {len(lines) - _NUMBERS_LISTED} more")
    if not conclusions and not numbers:
        return []
    causes = list_causes(before, now) or ["data, spec and library versions are the same"]
    sections = {"Conclusions": conclusions, "Numbers": numbers, "Since the snapshot": causes}
    return [
        line
        for heading, lines in sections.items()
        if lines
        for line in (heading, *(f"  {text}" for text in lines))
    ]


def list_causes(before: Snapshot, now: Snapshot) -> list[str]:
    """Return the changes in data, spec and library versions between two snapshots."""
    old, new = before.get("provenance", {}), now["provenance"]
    causes = [
        f"the data changed ({name})"
        for name, checksum in new["data"].items()
        if old.get("data", {}).get(name) != checksum
    ]
    causes += ["the spec changed"] if old.get("spec") != new["spec"] else []
    return causes + [
        f"the version of {name} changed from {version} to {new['versions'].get(name, 'none')}"
        for name, version in old.get("versions", {}).items()
        if new["versions"].get(name) != version
    ]


def _flatten_cells(step: dict[str, Any]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for path, value in step.items():
        if isinstance(value, list):
            cells |= {f"{path}[{row}]": cell for row, cell in enumerate(value)}
        else:
            cells[path] = value
    return cells


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _find_moved_paths(old: dict[str, Any], new: dict[str, Any], *, is_strict: bool) -> list[str]:
    largest = max((abs(value) for value in old.values() if isinstance(value, float)), default=0)
    zero = min(_ZERO_NOISE, _ZERO_SHARE * largest)

    def is_unchanged(path: str) -> bool:
        a, b = old.get(path, _ABSENT), new.get(path, _ABSENT)
        if not (isinstance(a, float) and _is_number(b)):
            return bool(a == b)
        tolerance = _STRICT_TOLERANCE if is_strict else _TOLERANCE
        if not is_strict and a > 0 and _P_VALUE_PATH.search(path):
            tolerance = _P_VALUE_TOLERANCE * max(1, -math.log(a))
        return math.isclose(a, b, rel_tol=tolerance, abs_tol=zero)

    return [path for path in new | old if not is_unchanged(path)]


def _iterate_changed_conclusions(
    step: str, moved: list[str], old: dict[str, Any], new: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    """Yield the path and description of each reversed verdict or change of sign."""
    for path in moved:
        a, b = old.get(path), new.get(path)
        parent, dot, name = path.rpartition(".")
        subject = step + dot + parent
        if isinstance(a, bool) and isinstance(b, bool) and not path.startswith("tables."):
            verdict = f"{'now' if b else 'no longer'} {name.replace('_', ' ')}"
            related_keys = [key for key in ("estimate", "p_value") if parent + dot + key in moved]
            if related_keys and name in ("significant", "excludes_zero"):
                label = "p " if related_keys[0] == "p_value" else ""
                verdict = (
                    f"{label}{_format_change(old, new, parent + dot + related_keys[0])}; {verdict}"
                )
            yield path, f"{subject}: {verdict}"
        elif name == "estimate" and isinstance(a, float) and isinstance(b, float) and a * b < 0:
            yield path, f"{subject}: {_format_change(old, new, path)}; the sign changed"


def _format_change(old: dict[str, Any], new: dict[str, Any], path: str) -> str:
    a, b = old.get(path, _ABSENT), new.get(path, _ABSENT)
    if _is_number(a) and _is_number(b):
        texts = [format_rounded(value, within=abs(a - b)) for value in (a, b)]
        return " to ".join(texts if texts[0] != texts[1] else map(repr, (a, b)))
    return " to ".join("nothing" if v is _ABSENT or v is None else str(v) for v in (a, b))
