"""Which outputs of a step are needed."""

from dataclasses import dataclass

# The names below a step, as a template writes them: ("tables", "coefficients").
type OutputPath = tuple[str, ...]


@dataclass(frozen=True)
class OutputSelection:
    """The outputs on or below `paths`. The default is all of them."""

    paths: frozenset[OutputPath] = frozenset({()})

    def includes(self, *path: str) -> bool:
        """Return whether the output at `path`, or any part of it, is needed."""
        return any(each[: len(path)] == path[: len(each)] for each in self.paths)
