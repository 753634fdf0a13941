"""Validates raw YAML against a model, and converts the errors to `UserError`."""

from collections.abc import Iterator
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from lecturekit.errors import SourceLocation, UserError, raise_all, suggest_name
from lecturekit.spec.yaml_file import get_location

T = TypeVar("T")

# A list, of which a single item may be written bare.
OneOrMore = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]

_EXPECTED = {
    "dict_type": "`key: value` lines",
    "model_type": "`key: value` lines",
    "list_type": "a list",
    "string_type": "one piece of text",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


class Model(BaseModel):
    """Unknown keys are errors. The docstring under a field is its documentation."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_null_values(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        return {k: v for k, v in raw.items() if v is not None or k not in cls.model_fields}


class InvalidValueError(ValueError):
    """Raised in a validator, to give a hint as well as a message."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


def _check_probability(value: float) -> float:
    if not 1e-9 <= value <= 1 - 1e-9:
        hint = f"For {value:g}%, write {value / 100:g}." if 1 <= value < 100 else ""
        raise InvalidValueError(f"This must lie between 0 and 1, but is {value:g}.", hint)
    return value


Probability = Annotated[float, AfterValidator(_check_probability)]


def validate[M: BaseModel](
    model: type[M],
    raw: Any,
    fallback: SourceLocation | None = None,
    *,
    context: Any = None,
    about: str = "",
) -> M:
    """Return `raw` as a `model`. `about` names it in the first line of each error.

    Raises:
        UserError: For each invalid key, at its own line or else at `fallback`.
    """
    try:
        return model.model_validate(raw, context=context)
    except ValidationError as failure:
        details = failure.errors()
    # A misspelt key also leaves a required one missing; saying so twice would mislead.
    misspelt = {d["loc"][:-1] for d in details if d["type"] == "extra_forbidden"}
    errors = [
        _convert_error(detail, model, raw, fallback, about)
        for detail in details
        if detail["type"] != "missing" or detail["loc"][:-1] not in misspelt
    ]
    raise_all(errors)
    raise AssertionError("a failed validation has at least one error")


def _convert_error(
    detail: ErrorDetails,
    model: type[BaseModel],
    raw: Any,
    fallback: SourceLocation | None,
    about: str,
) -> UserError:
    path, found, kind = detail["loc"], detail["input"], detail["type"]
    # Pydantic puts the names of a union's members in the path too.
    keys = _list_input_keys(raw, path)
    hint = ""
    if kind == "extra_forbidden":
        message = f'There is no key "{path[-1]}".'
        hint = suggest_name(str(path[-1]), _list_valid_keys(model, path[:-1]))
        keys = keys[:-1]
    elif kind == "missing":
        message = f'The key "{path[-1]}" is required.'
    elif kind == "literal_error":
        message = f"Expected {detail['ctx']['expected']}, but found {_format_input(found)}."
    elif kind == "value_error":
        message, hint = str(detail["ctx"]["error"]), getattr(detail["ctx"]["error"], "hint", "")
    elif kind in _EXPECTED:
        message = f"Expected {_EXPECTED[kind]}, but found {_format_input(found)}."
    else:
        message = (
            f"{detail['msg'].replace('Input', 'The value')}, but found {_format_input(found)}."
        )
    location = (get_location(raw, *path) if keys or kind == "extra_forbidden" else None) or fallback
    context = [about, f'key "{".".join(keys)}"' if keys else ""]
    if location:
        location = location.with_context(", ".join(filter(None, [*context, location.context])))
    return UserError(message, hint, location)


def _list_input_keys(raw: Any, path: tuple[int | str, ...]) -> list[str]:
    keys = []
    for part in path:
        if isinstance(raw, dict) and part in raw:
            keys.append(str(part))
            raw = raw[part]
        elif isinstance(raw, list) and isinstance(part, int):
            raw = raw[part]
    return keys


def _format_input(found: Any) -> str:
    if isinstance(found, dict):
        return "`key: value` lines"
    if isinstance(found, list):
        return "a list"
    return "nothing" if found is None else f'"{found}"'


def iterate_models(annotation: Any) -> Iterator[type[BaseModel]]:
    """Yield the pydantic models that occur in `annotation`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from iterate_models(argument)


def _list_valid_keys(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for part in path:
        if field := model.model_fields.get(str(part)):
            model = next(iterate_models(field.annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]
