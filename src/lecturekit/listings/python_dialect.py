"""The pandas statements that load and select data. They also run on pandas 2."""

from dataclasses import replace

from lecturekit.expressions.printers.base import StoredColumn
from lecturekit.expressions.printers.python import PythonPrinter
from lecturekit.listings.dialect import Dialect
from lecturekit.listings.sources import Selection
from lecturekit.results.spreadsheet import ESCAPE_PATTERN, escape_formula


class PythonDialect(Dialect):
    """See `Dialect` for each method's contract."""

    language = "python"
    assignment = "="
    printer_type = PythonPrinter

    def use_column(self, name: str) -> StoredColumn:
        """Return how `name` is stored. Integers with missing values are read as floats."""
        column = super().use_column(name)
        return replace(column, integer_bound=None) if column.has_missing else column

    def format_reading(self) -> str:
        """Return the call of `read_csv`, and the lines that undo the spreadsheet escapes."""
        source, frame = self.source, self.frame
        arguments = [self.format_literal(f"data/{source.name}.csv")]
        if headers := [self.format_literal(escape_formula(n)) for n in source.ambiguous_columns]:
            arguments.append(f"dtype={{{', '.join(f'{header}: str' for header in headers)}}}")
        if source.has_missing_markers:
            arguments += ["keep_default_na=False", 'na_values=[""]']
        lines = [f"{frame} = pd.read_csv({', '.join(arguments)})"]
        unescape = f'replace("{ESCAPE_PATTERN}", r"\\1", regex=True)'
        if source.has_escaped_cells:
            lines.append(f"{frame} = {frame}.{unescape}")
        if any(escape_formula(name) != name for name in source.columns):
            lines.append(f"{frame}.columns = {frame}.columns.str.{unescape}")
        return "\n".join(lines)

    def format_preparation(self, name: str) -> list[str]:
        """Return the statements that rename and convert the column `name`."""
        variable, identifier = self.source.columns[name], self.use_column(name).identifier
        frame, statements = self.frame, []
        series = f'{frame}["{identifier}"]'
        if identifier != name:
            mapping = self.format_literal({name: identifier})
            statements.append(f"{frame} = {frame}.rename(columns={mapping})")
        if variable.is_categorical and variable.masked:
            # The levels are identifiers, which must not be published.
            statements.append(f"{series} = pd.Categorical({series})")
        elif variable.is_categorical:
            levels = self.format_literal(list(variable.levels))
            statements.append(f"{series} = pd.Categorical({series}, {levels})")
        elif variable.type == "date":
            statements.append(f'{series} = pd.to_datetime({series}, format="ISO8601")')
        return statements

    def format_selection(self, selection: Selection, variable: str) -> list[str]:
        """Return the lines that bind `variable` to `selection`; none if it changes nothing."""
        code = frame = self.frame
        if selection.row_indices is not None:
            indices, is_complement = self.split_indices(selection.row_indices)
            code += (".drop(index=%s)" if is_complement else ".loc[%s]") % self.format_indices(
                indices
            )
        elif selection.condition:
            operation = selection.condition.as_condition().part.operation
            code += f"[{self.make_printer(frame).format(operation).text}]"
        if required := [self.use_column(name).identifier for name in selection.required_columns]:
            code += f".dropna(subset={self.format_literal(required)})"
        lines = [f"{variable} = {code}"] if code != frame else []
        rows, conversions = variable if lines else frame, {}
        for name in selection.levels:
            conversions[name] = (rows, ".cat.remove_unused_categories()")
        for name, levels in selection.group_levels.items():
            labels = self.format_literal([levels[value] for value in sorted(levels)])
            conversions[name] = (rows, f'.astype("category").cat.rename_categories({labels})')
        template = f'"#{{:0{len(str(self.source.row_count))}.0f}}".format'
        for name in selection.pseudonymized:
            conversions[name] = (
                frame,
                f'.rank(method="dense").map({template}, na_action="ignore")',
            )
        arguments = []
        for name, (origin, methods) in conversions.items():
            identifier = self.use_column(name).identifier
            arguments.append(f'{identifier}={origin}["{identifier}"]{methods}')
        # In pandas 2, assigning to a column of a filtered frame gives a warning.
        return lines + [f"{variable} = {rows}.assign({', '.join(arguments)})"] * bool(arguments)
