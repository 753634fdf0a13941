"""Builds the arguments of the lecturer's function."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from lecturekit.errors import UserError, build_unknown_name_error
from lecturekit.kinds.python import privacy
from lecturekit.kinds.python.options import PythonOptions
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows

_INJECTED_PARAMETERS = ("roles", "rng", "arguments", "level", "alpha")


def bind_arguments(
    function: Callable[..., Any], source_code: str, options: PythonOptions, context: StepContext
) -> tuple[Rows | None, dict[str, Any]]:
    """Return the rows to pass first, if `function` takes any, and its keyword arguments.

    Raises:
        UserError: The arguments do not match the function's parameters.
    """
    signature = inspect.signature(function)
    parameters = signature.parameters
    own_arguments = {
        str(key): _convert_argument(raw, parameters.get(key), context)
        for key, raw in options.arguments.items()
    }
    injected = {
        "roles": {
            str(role): _convert_argument(raw, None, context) for role, raw in context.roles.items()
        },
        "rng": np.random.default_rng(context.seed),
        "arguments": own_arguments,
        "level": context.level,
        "alpha": context.alpha,
    }
    # A parameter with a default of its own, such as `alpha=0.5`, means something else.
    kwargs = {
        name: injected[name]
        for name in _INJECTED_PARAMETERS
        if name in parameters
        and (
            parameters[name].default is None or parameters[name].default is inspect.Parameter.empty
        )
    }
    kwargs |= {} if "arguments" in kwargs else own_arguments
    if not any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        for name in sorted(kwargs.keys() - parameters.keys()):
            error = build_unknown_name_error("parameter of the function called", name, parameters)
            error.option = f"arguments.{name}"
            raise error
    first = next(iter(parameters.values()), None)
    takes_rows = first and first.name not in kwargs and first.kind < first.KEYWORD_ONLY
    if first and first.default is not first.empty and context.source is None:
        takes_rows = False
    rows = None
    if takes_rows:
        names = privacy.select_columns(context, source_code, kwargs)
        rows = context.select_rows(*names, complete=False, unmasked=True)
    try:
        signature.bind(*[rows] * (rows is not None), **kwargs)
    except TypeError as error:
        hint = (
            f"Give it under `arguments:`. These are filled in: {', '.join(_INJECTED_PARAMETERS)}."
        )
        raise UserError(
            f"The function cannot be called: {error}.", hint, option="function"
        ) from None
    return rows, kwargs


def _convert_argument(raw: Any, parameter: inspect.Parameter | None, context: StepContext) -> Any:
    """A spec holds only text. What looks like a number is one, unless it names a column."""
    if isinstance(raw, dict):
        return {str(key): _convert_argument(item, None, context) for key, item in raw.items()}
    if isinstance(raw, list):
        return [_convert_argument(item, None, context) for item in raw]
    if raw is None:
        return None
    expects_text = parameter and (
        parameter.annotation in (str, "str") or isinstance(parameter.default, str)
    )
    if not expects_text and not (context.source and raw in context.dataset):
        with suppress(ValueError):
            if isinstance(value := json.loads(raw.lower()), int | float) and np.isfinite(
                float(value)
            ):
                return value
    return str(raw)
