"""Edits the layers of the `ggplot` statement that ends a rendered listing."""

import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from lecturekit.expressions.printers.literals import format_literal
from lecturekit.listings.wrapping import mask_brackets, mask_text, wrap_code
from lecturekit.results.listing import Language


@dataclass
class PlotStatement:
    """A listing's body, split into the terms of its plot and the code above them."""

    language: Language
    preamble: str = field(doc="The earlier statements, and the plot's comments.")
    layers: list[str] = field(doc="Each term on one line, from the call of `ggplot` onwards.")

    @classmethod
    def parse(cls, body: str, language: Language) -> Self | None:
        """Return the parts of `body`, or None unless its last statement starts with `ggplot`."""
        starts = list(re.finditer(r"(?m)^(\(\s*)?ggplot\(", mask_text(body)))
        if not starts:
            return None
        preamble, statement = body[: starts[-1].start()], body[starts[-1].start() :]
        for comment in reversed(list(re.finditer("#+", mask_text(statement)))):
            preamble += statement[comment.start() : comment.end()] + "\n"
            statement = statement[: comment.start()] + statement[comment.end() :]
        if re.search(r"[^+\s] *\n", mask_brackets(statement)):
            return None
        statement = re.sub(r"(?<=[(\[{])\s*\n\s*|,?\s*\n\s*(?=[)\]}])", "", statement)
        statement = re.sub(r"\s*\n\s*", " ", statement)
        if statement.startswith("("):
            statement = statement[1:-1]
        return cls(language, preamble, _split_terms(statement, "+"))

    def format_body(self) -> str:
        """Return the listing's whole body."""
        return self.preamble + wrap_code(" + ".join(self.layers), self.language)

    def has_column(self, identifier: str, frames: Iterable[str]) -> bool:
        """Return whether a layer's data has the column `identifier` of the variables `frames`.

        It does if it is one of them or extends one, or if the preamble names the column.
        """
        names = "|".join(frames)
        extension = rf"({names})($|\.assign\()|(transform|cbind)\(\s*({names}),"
        derived = re.findall(rf"(?m)^(\w+) (?:=|<-) (?:{extension})", self.preamble)
        variables = "|".join([names, *(match[0] for match in derived)])
        argument = rf"(\(|, |data ?= ?)({variables})([,)]|\.assign\()"
        is_named = re.search(rf"\b{identifier}\b", self.preamble)
        return bool(is_named or re.search(argument, mask_text(" + ".join(self.layers))))

    def find_layer(self, prefix: str) -> str:
        """Return the last layer that starts with `prefix`, or the empty string."""
        return next((layer for layer in reversed(self.layers) if layer.startswith(prefix)), "")

    def remove_layers(self, prefix: str) -> None:
        """Remove each layer that starts with `prefix`."""
        self.layers = [layer for layer in self.layers if not layer.startswith(prefix)]

    def add_layer(self, function: str, *positional: str, **arguments: Any) -> None:
        """Add a call of `function`, with code and then named constants, before any final `labs`."""
        layer = f"{function}({', '.join([*positional, *self._format_arguments(arguments)])})"
        self.layers.insert(len(self.layers) - self.layers[-1].startswith("labs("), layer)

    def update_layer(self, prefix: str, function: str, arguments: Mapping[str, Any]) -> None:
        """Set `arguments` that are not None in the layer `prefix`, or in a new `function`."""
        arguments = {name: value for name, value in arguments.items() if value is not None}
        if layer := arguments and self.find_layer(prefix):
            head, _, content = layer.removesuffix(")").partition("(")
            terms = _split_terms(content, ",")
            kept = [term for term in terms if term.partition("=")[0].strip() not in arguments]
            merged = ", ".join([*kept, *self._format_arguments(arguments)])
            self.layers[self.layers.index(layer)] = f"{head}({merged})"
        elif arguments:
            self.add_layer(function, **arguments)

    def _format_arguments(self, arguments: Mapping[str, Any]) -> list[str]:
        operator = "=" if self.language == "python" else " = "
        return [k + operator + format_literal(v, self.language) for k, v in arguments.items()]


def _split_terms(code: str, separator: str) -> list[str]:
    """Split `code` at each `separator` that is outside brackets and text."""
    indices = [index for index, each in enumerate(mask_brackets(code)) if each == separator]
    spans = itertools.pairwise([-1, *indices, len(code)])
    return [term for start, end in spans if (term := code[start + 1 : end].strip())]
