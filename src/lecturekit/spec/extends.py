"""Reads an analysis with those that it extends, as one raw mapping."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lecturekit.errors import UserError
from lecturekit.spec.directories import YAML_SUFFIXES
from lecturekit.spec.library import ANALYSES, DATASETS, Course, FoundFile
from lecturekit.spec.yaml_file import get_location, read_yaml

SLOT_KEYS = ("dataset", "variables", "remarks")
_SOURCES = {"file", "package", "values"}


@dataclass(frozen=True)
class RawDataset:
    """A data set's config, however the analysis gave it. Typed values have no name."""

    name: str | None
    raw: dict[str, Any]
    root: Path


def read_extended(course: Course, found: FoundFile, chain: tuple[Path, ...] = ()) -> dict[str, Any]:
    """Return the raw analysis of `found`, merged over those that it extends."""
    raw = read_yaml(found.path)
    for slot in _get_slots(raw).values():
        if slot.get("dataset") is not None:
            slot["dataset"] = resolve_raw_dataset(course, slot["dataset"], found.root)
    parent = raw.pop("extends", None)
    if parent is None:
        return dict(merge_configs({}, raw))
    if not isinstance(parent, str):
        raise UserError("`extends` names one analysis.", location=get_location(parent))
    # A course's own `slr-inference` may extend the shipped lecture of that name.
    shadows = found.root != course.roots[-1] and parent == found.path.stem
    shadows = shadows and parent in course.list_names(ANALYSES, course.roots[-1])
    above = course.find(ANALYSES, parent, skip=found.path if shadows else None)
    chain = (*chain, found.path)
    if above.path in chain:
        circle = " → ".join(path.stem for path in (*chain[chain.index(above.path) :], above.path))
        raise UserError(
            f"These analyses extend each other: {circle}.", location=get_location(parent)
        )
    inherited = read_extended(course, above, chain)
    _drop_replaced_variant_keys(inherited, raw)
    _drop_stale_descriptions(inherited, raw)
    return dict(merge_configs(inherited, raw))


def resolve_raw_dataset(course: Course, given: Any, root: Path) -> RawDataset:
    """Return the raw config of a data set that is `given` by name, by path or inline."""
    if isinstance(given, dict):
        source = given.get("file") or given.get("package")
        return RawDataset(Path(source).stem if isinstance(source, str) else None, given, root)
    if not isinstance(given, str):
        raise UserError(
            "`dataset` is one name, file or mapping.",
            "For several data sets, name each under `datasets:`.",
            get_location(given),
        )
    suffix = Path(given).suffix
    if suffix and suffix not in YAML_SUFFIXES and given not in course.list_names(DATASETS):
        return RawDataset(Path(given).stem, {"file": given}, root)
    found = course.find(DATASETS, given)
    return RawDataset(found.path.stem, read_yaml(found.path), found.root)


def merge_configs(base: Any, change: Any) -> Any:
    """Mappings merge, lists replace and null deletes."""
    if isinstance(base, RawDataset) and _is_partial_config(change):
        return replace(base, raw=merge_configs(base.raw, change.raw))
    if not isinstance(change, dict):
        return change
    base = base if isinstance(base, dict) else {}
    # A changed key keeps its position, but errors point at the line that changed it.
    typed = {key: key for key in change}
    merged = {typed.get(key, key): value for key, value in base.items()}
    for key, value in change.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_configs(base.get(key), value)
    return merged


def _is_partial_config(dataset: Any) -> bool:
    """An inline config with no source of its own edits the inherited one."""
    return isinstance(dataset, RawDataset) and not _SOURCES & dataset.raw.keys()


def _get_slots(raw: dict[str, Any]) -> dict[str | None, dict[str, Any]]:
    named = raw.get("datasets")
    if not isinstance(named, dict):
        return {None: raw}
    for name, slot in named.items():
        if isinstance(slot, str):
            named[name] = {"dataset": slot}
    return {None: raw} | {name: slot for name, slot in named.items() if isinstance(slot, dict)}


def _drop_replaced_variant_keys(inherited: dict[str, Any], child: dict[str, Any]) -> None:
    """`count` and `roster` exclude each other, and so do a drawn role and a fixed one."""
    variants, own_variants = inherited.get("variants"), child.get("variants")
    if not isinstance(variants, dict):
        return
    if isinstance(own_variants, dict):
        for key, rival in (("count", "roster"), ("roster", "count"), ("id", "count")):
            if own_variants.get(rival):
                variants.pop(key, None)
    if isinstance(variants.get("choose"), dict) and isinstance(child.get("variables"), dict):
        for role in child["variables"]:
            variants["choose"].pop(role, None)


def _drop_stale_descriptions(inherited: dict[str, Any], child: dict[str, Any]) -> None:
    """What was said about the old data must not be said about the new."""
    before = _get_slots(inherited)
    for name, slot in _get_slots(child).items():
        if name not in before or "dataset" not in slot or _is_partial_config(slot["dataset"]):
            continue
        if slot["dataset"] != before[name].get("dataset"):
            for key in SLOT_KEYS:
                before[name].pop(key, None)
            inherited.pop("subtitle", None)
            if name is None and isinstance(inherited.get("variants"), dict):
                inherited["variants"].pop("choose", None)
