"""The filters that templates have besides Jinja's own."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from jinja2 import Undefined
from markupsafe import Markup

from lecturekit.errors import UserError
from lecturekit.results import numbers, words
from lecturekit.results.numbers import MINUS, Number
from lecturekit.templates.escaping import format_scalar
from lecturekit.templates.namespace import format_value
from lecturekit.templates.views import CaptionedView, Column, FigureView, Group, ListingView


def _require_type(value: Any, expected_type: Any, description: str) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if not isinstance(value, expected_type):
        raise UserError(f"This filter needs {description}.")
    return value


def _require_number(value: Any) -> float:
    return float(_require_type(value, int | float, "a number"))


def _format_amount(value: Any, role: Any) -> Number:
    column: Column = _require_type(role, Column, "a role that names a column")
    return column.amount(_require_number(value))


def _format_difference(value: Any, role: Any) -> Number:
    column: Column = _require_type(role, Column, "a role that names a column")
    return column.difference(_require_number(value))


def _format_percent(value: Any, decimals: int | None = None) -> Number:
    proportion = _require_number(value)
    if decimals is None:
        return numbers.format_percent(proportion)
    return Number(proportion, numbers.format_fixed(100 * proportion, decimals) + "%")


def _format_full_unit(value: Any) -> Number:
    number = _require_number(value)
    return Number(number, value.full_text if isinstance(value, Number) else format_scalar(value))


def _format_count(count: Any, one: str, many: str = "") -> str:
    return words.format_count(
        round(_require_number(count)), one, many or words.infer_plural(format_value(one))
    )


def _compute_absolute(value: Any) -> Any:
    magnitude = abs(_require_number(value))
    if isinstance(value, Number):
        text, full_text = (each.replace(MINUS, "", 1) for each in (value.text, value.full_text))
        return Number(magnitude, text, full_text, value.unit) if value < 0 else value
    return type(value)(magnitude)


def _format_signed(value: Any) -> Number:
    return Number(
        value,
        f"{MINUS if _require_number(value) < 0 else '+'} {format_scalar(_compute_absolute(value))}",
    )


def _set_caption(view: Any, text: str) -> Any:
    _require_type(view, CaptionedView, "a table or a figure")
    if isinstance(text, Markup):
        return replace(view, _markdown_caption=str(text))
    return replace(view, caption=format_value(text), _markdown_caption="")


def _set_alt(figure: Any, text: str) -> Any:
    _require_type(figure, FigureView, "a figure")
    return replace(figure, alt=format_value(text), _neutral_alt=format_value(text))


def _join_items(items: Iterable[Any], separator: str = "", attribute: str | None = None) -> str:
    parts = [getattr(item, attribute) if attribute else item for item in items]
    return separator.join(map(format_value, parts))


def _list_items(group: Any) -> list[tuple[Any, Any]]:
    return [(key, group[key]) for key in _require_type(group, Group | dict, "a group of names")]


def _capitalise_text(text: Any) -> str:
    return words.capitalize_sentence(format_value(text))


FILTERS: dict[str, Callable[..., Any]] = {
    "capitalise": _capitalise_text,
    # Jinja's own would lower the rest: "Body mass (bmi)".
    "capitalize": _capitalise_text,
    "percent": _format_percent,
    "fixed": lambda value, decimals=2: numbers.make_number(_require_number(value), decimals),
    "number": lambda value: numbers.make_number(_require_number(value)),
    "count": lambda value: numbers.Count(
        round(value) if isinstance(value, int | float) else len(value)
    ),
    "p_value": lambda value: numbers.format_p_value(_require_number(value)),
    "full_unit": _format_full_unit,
    "unit": _format_amount,
    "difference": _format_difference,
    "abs": _compute_absolute,
    "signed": _format_signed,
    "listed": lambda items, joiner="and": words.join_words(map(format_value, items), joiner),
    "join": _join_items,
    "plural": lambda noun: words.infer_plural(format_value(noun)),
    "counted": _format_count,
    "caption": _set_caption,
    "alt": _set_alt,
    "unfolded": lambda listing: replace(
        _require_type(listing, ListingView, "a listing"), unfolded=True
    ),
    "markdown": lambda text: Markup(re.sub("(?s)<#.*?#>", "", format_value(text))),
    "items": _list_items,
    "keys": lambda group: [key for key, _ in _list_items(group)],
    "values": lambda group: [value for _, value in _list_items(group)],
}
