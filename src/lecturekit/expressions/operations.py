"""A checked expression as plain data, with roles, levels and negations resolved, for printers."""

from dataclasses import dataclass, field, replace
from typing import Any

SUMMARIES = ("mean", "median", "sd", "var", "min", "max", "sum", "quantile")
_PAIRS = {"==": "!=", "<": ">=", ">": "<=", "in": "not in", "is.na": "not is.na", "&": "|"}
OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}


@dataclass(frozen=True)
class Operation:
    """A node of the tree that printers read."""

    name: str = field(doc="An operator or function as R spells it, or a leaf such as `column`.")
    operands: tuple[Operation, ...] = ()
    value: Any = field(default=None, doc="A leaf's value, or an argument that is always constant.")

    @property
    def varies(self) -> bool:
        """Whether the operation gives one value for each row, rather than a scalar."""
        if self.name in SUMMARIES:
            return False
        return self.name == "column" or any(operand.varies for operand in self.operands)

    def negate(self) -> Operation:
        """Return the condition that holds where this one fails. Unknown stays unknown."""
        operands = self.operands
        if self.name in ("&", "|"):
            operands = tuple(operand.negate() for operand in operands)
        return replace(self, name=OPPOSITES[self.name], operands=operands)
