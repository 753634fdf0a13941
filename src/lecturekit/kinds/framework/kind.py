"""A step kind: one function computes a typed result, and all the others only read it."""

import inspect
import typing
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lecturekit.charts.spec import ChartSpec
from lecturekit.kinds.framework.output import StepOutput
from lecturekit.kinds.framework.values import (
    convert_values,
    iterate_declarations,
    list_non_numeric_fields,
)
from lecturekit.listings import render_listing
from lecturekit.results.listing import Listing
from lecturekit.results.selection import OutputSelection
from lecturekit.results.step import Equation, Outputs
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Options
from lecturekit.runtime.tables import TableSpec

# Takes the result, and the step's context if it has a second parameter.
type Reader[T] = Callable[..., T]
type Decorator[T] = Callable[[Reader[T]], Reader[T]]

_KINDS_DIRECTORY = Path(__file__).parents[1]


@dataclass(frozen=True)
class _Registration:
    function: Reader[Any]
    macro: str = ""

    @cached_property
    def hints(self) -> dict[str, Any]:
        return typing.get_type_hints(self.function)

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    @cached_property
    def optional_fields(self) -> list[str]:
        """Numbers are always built, because an assessment checks each p-value for ambiguity."""
        return list_non_numeric_fields(self.hints["return"])

    def is_selected(self, group: str, name: str, selection: OutputSelection) -> bool:
        own_name = () if "*" in name else (name,)
        match group:
            case "text" | "equations":
                return selection.includes(*own_name)
            case "tables" | "figures":
                return selection.includes(group, *own_name)
            case "notes" | "console":
                return selection.includes(group)
            case "values" if self.optional_fields:
                return any(map(selection.includes, self.optional_fields))
        return True

    def accepts(self, result: object) -> bool:
        annotation = self.hints[self.parameters[0]]
        return isinstance(result, getattr(annotation, "__value__", annotation))

    def call(self, result: object, context: StepContext) -> Any:
        return self.function(*(result, context)[: len(self.parameters)])


class Kind[OptionsT: Options]:
    """A kind's options, and the functions that its decorators register.

    A registered function takes the result of `compute`, and optionally the step's context. It is
    called only if the result is an instance of its first parameter's annotation, so a kind with
    several types of result may register a name once for each. If it returns None, the output does
    not exist on this data. Its docstring's first paragraph documents the output for lecturers.
    """

    def __init__(
        self,
        name: str,
        options: type[OptionsT],
        *,
        summary: str,
        section: tuple[str, ...],
        example: str = "",
    ) -> None:
        """Declare a kind.

        Args:
            name: The name of its module or package in `lecturekit.kinds`.
            options: The model of its options.
            summary: One line for the list of kinds.
            section: The default section, in order, such as `("interpretation", "figures.*")`.
                Outputs that do not exist are skipped, and `*` is all that are not named.
            example: An analysis whose last step is of this kind. A package has `example.yml`.
        """
        self.options, self.summary, self.section = options, summary, section
        directory = _KINDS_DIRECTORY / name
        self.example = example or (directory / "example.yml").read_text(encoding="utf-8")
        self._template = f"kinds/{name}/listings/{name}" if directory.is_dir() else f"kinds/{name}"
        self._checks: list[Callable[[OptionsT, StepContext], object]] = []
        self._compute: Callable[[OptionsT, StepContext], Any]
        self._registrations = defaultdict[str, dict[str, list[_Registration]]](dict)

    def check[F: Callable[..., object]](self, function: F) -> F:
        """Register a check of `(options, context)`, which runs before any step does."""
        self._checks.append(function)
        return function

    def compute[F: Callable[..., object]](self, function: F) -> F:
        """Register the function from `(options, context)` to the typed result."""
        self._compute = function
        return function

    def title(self, function: Reader[str]) -> Reader[str]:
        """Register the heading of the default section."""
        return self._register("title")(function)

    def values[F: Callable[..., object]](self, function: F) -> F:
        """Register a function that returns a dataclass, whose fields have a `doc`."""
        self._register("values", function.__name__)(function)
        return function

    def notes(self, function: Reader[Iterable[str]]) -> Reader[Iterable[str]]:
        """Register notes for the reader, which follow those made while selecting rows."""
        return self._register("notes", function.__name__)(function)

    def product[F: Callable[..., object]](self, function: F) -> F:
        """Register what later steps get from `StepContext.get_product`. It must pickle."""
        self._register("product")(function)
        return function

    def console(self, function: Reader[str]) -> Reader[str]:
        """Register the text that the fitting library prints."""
        return self._register("console")(function)

    def figure_names(self, function: Reader[Iterable[str]]) -> Reader[Iterable[str]]:
        """Register which figures to build, in order. The default is all, as registered."""
        return self._register("figure_names")(function)

    def dynamic_output(self, function: Reader[StepOutput]) -> Reader[StepOutput]:
        """Register the whole output, for a kind whose names are known only once it has run."""
        return self._register("dynamic_output")(function)

    def sentence[F: Reader[str | None]](self, name: str) -> Callable[[F], F]:
        """Register the text `name`."""
        return typing.cast(Callable[[F], F], self._register("text", name))

    def equation(self, name: str) -> Decorator[Equation | None]:
        """Register the equation `name`."""
        return self._register("equations", name)

    def table(self, name: str, *, listing: str = "") -> Decorator[TableSpec | None]:
        """Register the table `name`, whose listing is the macro `listing` or `NAME_table`."""
        return self._register("tables", name, listing or f"{name}_table")

    def figure(self, name: str, *, listing: str = "") -> Decorator[ChartSpec | None]:
        """Register the figure `name`, whose listing is the macro `listing` or `NAME_figure`."""
        return self._register("figures", name, listing or f"{name}_figure")

    def figure_family(self, pattern: str, *, listing: str) -> Decorator[dict[str, ChartSpec]]:
        """Register figures by name, whose names match `pattern` and depend on the data."""
        return self._register("figures", pattern, listing)

    def _register(self, group: str, name: str = "", macro: str = "") -> Decorator[Any]:
        def add_function(function: Reader[Any]) -> Reader[Any]:
            self._registrations[group].setdefault(name, []).append(_Registration(function, macro))
            return function

        return add_function

    @cached_property
    def outputs(self) -> Outputs:
        """The names that this kind can give, with their documentation."""
        values: dict[str, str] = {}
        for registrations in self._registrations["values"].values():
            for path, doc in iterate_declarations(registrations[0].hints["return"]):
                values.setdefault(path, doc)
        groups = {
            group: {
                name: " ".join((first.function.__doc__ or "").partition("\n\n")[0].split())
                for name, (first, *_) in self._registrations[group].items()
            }
            for group in ("text", "equations", "tables", "figures")
        }
        if self._registrations["console"]:
            groups["text"]["console"] = "The summary that statsmodels prints, as a block of code."
        return Outputs(values=values, **groups)

    def check_options(self, options: OptionsT, context: StepContext) -> None:
        """Run the registered checks, which raise `UserError`."""
        for check in self._checks:
            check(options, context)

    def run(self, options: OptionsT, context: StepContext) -> StepOutput:
        """Compute the result, and call the functions that give `context.selection`.

        Raises:
            UserError: The options or the data do not support the computation.
        """
        result = self._compute(options, context)
        variables = {"result": result, "options": options, "context": context}
        listings: dict[str, Listing] = {}
        # Any registered function may add a note.
        selection = OutputSelection() if context.selection.includes("notes") else context.selection
        figure_names: list[str] = []
        if options.figure or options.figures or selection.includes("code"):
            # Figure options and the step's listing depend on which figures exist.
            selection = OutputSelection(selection.paths | {("figures",)})

        def add_listing(key: str, macro: str, name: str, output: object) -> None:
            if not selection.includes("code"):
                return
            figure: dict[str, object] = {}
            if isinstance(output, ChartSpec):
                figure_names.append(name)
                adjustments = [
                    options.figures.get(name),
                    name == figure_names[0] and options.figure,
                ]
                facet = next((each.facet for each in adjustments if each and each.facet), None)
                figure = {"figure_name": name, "chart": output, "facet_name": facet}
            if listing := render_listing(self._template, macro, variables | figure):
                listings[key] = listing

        def build_group(group: str, names: Iterable[str] | None = None) -> dict[str, Any]:
            outputs, registrations = {}, self._registrations[group]
            for name in registrations if names is None else names:
                match = next((each for each in registrations[name] if each.accepts(result)), None)
                if not (match and match.is_selected(group, name, selection)):
                    continue
                if (output := match.call(result, context)) is not None:
                    for key, item in output.items() if "*" in name else [(name, output)]:
                        outputs[key] = item
                        if match.macro:
                            add_listing(f"{group}.{key}", match.macro, key, item)
            return outputs

        if dynamic_output := build_group("dynamic_output"):
            return typing.cast(StepOutput, dynamic_output[""])
        for notes in build_group("notes").values():
            for note in notes:
                context.add_note(note)
        values = map(convert_values, build_group("values").values())
        step = StepOutput(
            title=build_group("title")[""],
            values={name: value for part in values for name, value in part.items()},
            text=build_group("text"),
            equations=build_group("equations"),
            tables=build_group("tables"),
            figures=build_group("figures", build_group("figure_names").get("")),
            product=build_group("product").get(""),
            console=build_group("console").get("", ""),
            listings=listings,
        )
        add_listing("step", "step", *next(iter(step.figures.items()), ("", None)))
        return step
