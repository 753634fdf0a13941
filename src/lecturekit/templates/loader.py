"""Loads a template with its includes, and finds the files that it names."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType

from lecturekit.errors import SourceLocation, UserError
from lecturekit.files import format_path, read_text
from lecturekit.pandoc.runner import Pandoc
from lecturekit.templates.comments import remove_comments

MAX_TEMPLATE_BYTES = 2_000_000
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?!\s*\n)(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
# As in Quarto, an include is a whole line, and is expanded before any Markdown is parsed.
_INCLUDE = re.compile(
    r"""(?P<indent>[ \t]*)(?:(?:<#)?#>\s*)*\{\{<\s*include\s+["']?(?P<name>.+?)["']?\s*>\}\}"""
    r"\s*(?:<##>\s*)*(?:<#)?"
)


@dataclass
class Template:
    """A template's text, with its includes expanded and its comments emptied."""

    directories: list[Path] = field(doc="Where named files are searched, the course's first.")
    text: str = ""
    locations: list[SourceLocation] = field(
        default_factory=list, doc="The source of each line of `text`."
    )
    inputs: set[Path] = field(default_factory=set, doc="Every path searched, found or not.")
    errors: list[UserError] = field(default_factory=list)
    # An assessment fills one template many times.
    code: CodeType | None = field(default=None, doc="The compiled Jinja, once it has been filled.")
    valid_formulas: set[str] = field(default_factory=set, doc="TeX, with its numbers masked.")
    valid_texts: set[str] = field(default_factory=set, doc="Filled texts that passed all checks.")

    def get_location(self, line: int | None) -> SourceLocation:
        """Return the source of a line of `text`, counted from 1."""
        return self.locations[min(max(line or 1, 1), len(self.locations)) - 1]

    def locate_offset(self, offset: int) -> SourceLocation:
        """Return the source of a position in `text`."""
        return self.get_location(self.text.count("\n", 0, offset) + 1)

    def locate_text(self, text: str) -> SourceLocation:
        """Return the first line that contains `text`, or else the file."""
        offset = self.text.find(text)
        return (
            self.locate_offset(offset) if offset >= 0 else SourceLocation(self.get_location(1).file)
        )

    def search_file(self, name: str, directories: list[Path] | None = None) -> Path | None:
        """Return the first file `name` in `directories`, which default to the template's."""
        for directory in directories or self.directories:
            self.inputs.add(path := directory / name)
            if path.is_file():
                return path
        return None

    def find_file(self, name: str, location: SourceLocation) -> Path:
        """Return the file that the line at `location` names.

        Raises:
            UserError: There is no such file.
        """
        parent = Path(location.file).absolute().parent
        roots = [directory.parent for directory in self.directories[:1]]
        if name.startswith("/") and roots and not Path(name).is_file():
            name = name.lstrip("/")
        # The course's copy of a file replaces a shipped one.
        own_directory = [] if parent in self.directories else [parent]
        if path := self.search_file(name, [*own_directory, *self.directories, *roots]):
            return path
        hint = "Paths start in the directory of the template."
        raise UserError(f'There is no file "{name}".', hint, location)


def load_template(path: Path, directories: list[Path], pandoc: Pandoc) -> Template:
    """Read a template and the files that it includes.

    Args:
        path: The .qmd file.
        directories: The report directories, the course's first.
        pandoc: Used to tell comments from code.

    Returns:
        The template. Each missing include is one of its `errors`.

    Raises:
        UserError: A file cannot be read, includes itself or has an unclosed comment.
    """
    template = Template(directories)
    template.text = "\n".join(_read_lines(template, path, (), pandoc))
    return template


def _read_lines(
    template: Template, path: Path, parents: tuple[Path, ...], pandoc: Pandoc
) -> list[str]:
    template.inputs.add(path)
    file, parents = format_path(path), (*parents, path.resolve())
    text = remove_comments(read_text(path, limit=MAX_TEMPLATE_BYTES), file, pandoc)
    lines: list[str] = []

    def add_line(line: str, location: SourceLocation) -> None:
        lines.append(line)
        template.locations.append(location)

    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        location = SourceLocation(file, number)
        if not (include := _INCLUDE.fullmatch(line)):
            add_line(line, location)
            continue
        try:
            included = template.find_file(include["name"], location)
        except UserError as error:
            template.errors.append(error)
            add_line("", location)
            continue
        if included.resolve() in parents:
            chain = " includes ".join(each.name for each in (*parents, included))
            raise UserError(f"A template includes itself: {chain}.", location=location)
        # A comment of several lines may end or start beside the include.
        if line.lstrip().startswith("#>"):
            add_line("#>", location)
        inner_lines = _read_lines(template, included, parents, pandoc)
        lines += [include["indent"] + inner for inner in inner_lines]
        if line.endswith("<#"):
            add_line("<#", location)
        if len(template.locations) > MAX_TEMPLATE_BYTES // 10:
            raise UserError("With its includes the template is too long.", location=location)
    return lines
