"""The base R statements that load and select data."""

from dataclasses import replace

from lecturekit.expressions.parts import OR
from lecturekit.expressions.printers.base import StoredColumn
from lecturekit.expressions.printers.r import RPrinter
from lecturekit.listings.dialect import Dialect
from lecturekit.listings.sources import Selection
from lecturekit.results.spreadsheet import ESCAPE_PATTERN, escape_formula


class RDialect(Dialect):
    """See `Dialect` for each method's contract."""

    language = "r"
    assignment = "<-"
    printer_type = RPrinter

    def use_column(self, name: str) -> StoredColumn:
        """Return how `name` is stored. Integers beyond 32 bits are read as doubles."""
        column = super().use_column(name)
        is_double = (column.integer_bound or 0) > RPrinter.max_integer
        return replace(column, integer_bound=None) if is_double else column

    @property
    def _may_have_one_column(self) -> bool:
        return sum(not variable.sensitive for variable in self.source.columns.values()) < 2

    def format_reading(self) -> str:
        """Return the call of `read.csv`, and the lines that undo the spreadsheet escapes."""
        source, frame = self.source, self.frame
        # The file may lack a sensitive column, and colClasses warns of a name that is absent.
        classes = {
            escape_formula(name): "character"
            for name in source.ambiguous_columns
            if not source.columns[name].sensitive
        }
        lines = [f"{frame} <- {self._format_read_call(classes)}"]
        if source.has_escaped_cells:
            lines.append(
                f"{frame}[] <- lapply({frame}, \\(x) "
                f'if (is.character(x)) gsub("{ESCAPE_PATTERN}", "\\\\1", x) else x)'
            )
        if any(escape_formula(name) != name for name in source.columns):
            lines.append(f'names({frame}) <- gsub("{ESCAPE_PATTERN}", "\\\\1", names({frame}))')
        return "\n".join(lines)

    def _format_read_call(self, classes: dict[str, str] | str) -> str:
        source = self.source
        stored = source.stored_columns
        arguments = [self.format_literal(f"data/{source.name}.csv")]
        if any(column.identifier != name for name, column in stored.items()):
            arguments.append("check.names = FALSE")
        if classes:
            arguments.append(f"colClasses = {self.format_literal(classes)}")
        incomplete = [source.columns[name] for name in stored if stored[name].has_missing]
        if source.has_missing_markers or any(each.type != "number" for each in incomplete):
            arguments.append('na.strings = ""')
        if incomplete and self._may_have_one_column:
            arguments.append("blank.lines.skip = FALSE")
        return f"read.csv({', '.join(arguments)})"

    def format_preparation(self, name: str) -> list[str]:
        """Return the statements that rename and convert the column `name`."""
        variable, column = self.source.columns[name], self.use_column(name)
        frame, statements = self.frame, []
        vector = f"{frame}${column.identifier}"
        if column.identifier != name:
            position = f"names({frame}) == {self.format_literal(name)}"
            statements.append(f'names({frame})[{position}] <- "{column.identifier}"')
        if variable.sensitive and name in self.source.ambiguous_columns:
            header = self.format_literal(escape_formula(name))
            code = f"{self._format_read_call('character')}[[{header}]]"
            if self.source.has_escaped_cells:
                code = f'gsub("{ESCAPE_PATTERN}", "\\\\1", {code})'
            statements.append(f"{vector} <- {code}")
        if variable.is_categorical and variable.masked:
            # The levels are identifiers, which must not be published.
            statements.append(f"{vector} <- factor({vector})")
        elif variable.is_categorical:
            levels = self.format_literal(list(variable.levels))
            statements.append(f"{vector} <- factor({vector}, levels = {levels})")
        elif column.has_time:
            # Midnight is written without a time, and the parser ignores trailing text.
            arguments = f'paste({vector}, "00:00:00"), tz = "UTC", format = "%F %H:%M:%OS"'
            statements.append(f"{vector} <- as.POSIXct({arguments})")
        elif variable.type == "date":
            statements.append(f"{vector} <- as.Date({vector})")
        return statements

    def format_selection(self, selection: Selection, variable: str) -> list[str]:
        """Return the lines that bind `variable` to `selection`; none if it changes nothing."""
        code, conditions = self.frame, []
        if selection.row_indices is not None:
            indices, is_complement = self.split_indices(selection.row_indices)
            positions = "-" * is_complement + self.format_indices([index + 1 for index in indices])
            code += f"[{positions}, {', drop = FALSE' * self._may_have_one_column}]"
        elif selection.condition:
            operation = selection.condition.as_condition().part.operation
            condition = self.make_printer(None).format(operation)
            needs_brackets = condition.binding == OR and selection.required_columns
            conditions.append(f"({condition.text})" if needs_brackets else condition.text)
        if required := [self.use_column(name).identifier for name in selection.required_columns]:
            function = "complete.cases" if len(required) > 1 else "!is.na"
            conditions.append(f"{function}({', '.join(required)})")
        if conditions:
            code = f"subset({code}, {' & '.join(conditions)})"
        if selection.levels:
            self.used_columns.update(selection.levels)
            code = f"droplevels({code})"
        lines = []
        for name, levels in selection.group_levels.items():
            vector = f"{variable}${self.use_column(name).identifier}"
            labels = [levels[value] for value in sorted(levels)]
            # R would label 100000 as 1e+05, and round long decimals.
            is_default = all(len(label) < 6 for label in labels)
            arguments = "" if is_default else f", labels = {self.format_literal(labels)}"
            lines.append(f"{vector} <- factor({vector}{arguments})")
        for name in selection.pseudonymized:
            identifier = self.use_column(name).identifier
            vector, width = f"{variable}${identifier}", len(str(self.source.row_count))
            lines += [
                f'ids <- sort(unique({self.frame}${identifier}), method = "radix")',
                f'{vector} <- sprintf("#%0{width}d", seq_along(ids))[match({vector}, ids)]',
            ]
        return [f"{variable} <- {code}", *lines] if lines or code != self.frame else []
