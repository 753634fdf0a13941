"""The code that students get for a step, a table or a figure."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Language = Literal["python", "r"]

LINE_WIDTH = 88
IMPORT_STATEMENT = re.compile(
    r"import [\w.]+( as \w+)?|library\([\w.]+\)"
    r"|from (?P<module>[\w.]+) import (?P<names>[\w, ]+)"
)


@dataclass(frozen=True)
class Program:
    """A listing in one language."""

    setup: tuple[str, ...] = field(default=(), doc="Statements that import and read the data.")
    body: str = field(default="", doc="The rest, which needs no other listing.")

    @property
    def text(self) -> str:
        """The whole program, which is empty if there is no body."""
        return "\n\n".join(filter(None, [merge_setup([self]), self.body])) if self.body else ""


@dataclass(frozen=True)
class Listing:
    """The same computation in each language."""

    python: Program = Program()
    r: Program = Program()

    def __getitem__(self, language: Language) -> Program:
        return self.python if language == "python" else self.r


def merge_setup(programs: Iterable[Program]) -> str:
    """Return the one set-up block after which the body of each of `programs` runs."""
    imports, statements = [], []
    names_by_module: dict[str, set[str]] = {}
    for statement in dict.fromkeys(each for program in programs for each in program.setup):
        if not (match := IMPORT_STATEMENT.fullmatch(statement)):
            statements.append(statement)
        elif match["module"]:
            names_by_module.setdefault(match["module"], set()).update(match["names"].split(", "))
        else:
            imports.append(statement)
    imports.sort()
    for module, names in sorted(names_by_module.items()):
        head, text = f"from {module} import ", ", ".join(sorted(names))
        if len(head + text) > LINE_WIDTH:
            text = f"(\n{textwrap.indent(textwrap.fill(text, LINE_WIDTH - 5), '    ')},\n)"
        imports.append(head + text)
    return "\n\n".join(filter(None, ["\n".join(imports), "\n".join(statements)]))
