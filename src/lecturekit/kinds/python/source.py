"""Finds the lecturer's function, runs it, and shows its faults at its own lines."""

import ast
import importlib
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from lecturekit.errors import SourceLocation, UserError, build_unknown_name_error
from lecturekit.files import format_path, read_text

MAX_BYTES = 2_000_000
_MODULE = "_course_function"


@dataclass(frozen=True)
class FunctionSource:
    """The file that defines a lecturer's function."""

    root: Path
    path: Path
    name: str
    text: str
    tree: ast.Module

    def extract_code(self) -> str:
        """Return the function and what it uses. The rest of its file may hold answers."""
        required_names, selected = {self.name, "*"}, set[int]()
        while True:
            matches = {
                i
                for i, node in enumerate(self.tree.body)
                if _list_bound_names(node) & required_names
            }
            if matches == selected:
                break
            selected = matches
            required_names |= {name for i in selected for name in _list_names(self.tree.body[i])}
        lines, chunks = self.text.split("\n"), []
        for node in (self.tree.body[i] for i in sorted(selected)):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            gap = "" if isinstance(node, ast.Import | ast.ImportFrom) else "\n"
            chunks.append(gap + "\n".join(lines[first - 1 : node.end_lineno]))
        return "\n".join(dict.fromkeys(chunks)).strip()

    @contextmanager
    def load_function(self) -> Iterator[Callable[..., Any]]:
        """Yield the function, in the course's directory and able to import its neighbours."""
        module = ModuleType(_MODULE)
        module.__file__ = str(self.path)
        folders = [self.path.parent, self.root]
        before, search, cached = set(sys.modules), sys.path[:], sys.dont_write_bytecode
        sys.modules[_MODULE], sys.dont_write_bytecode = module, True
        # Last, so that a course's statistics.py or random.py cannot hide a library.
        sys.path += map(str, folders)
        importlib.invalidate_caches()
        try:
            with chdir(self.root):
                exec(compile(self.tree, str(self.path), "exec", dont_inherit=True), vars(module))
                if not callable(function := getattr(module, self.name, None)):
                    raise UserError(f'"{self.name}" is not a function.', option="function")
                yield function
        except UserError:
            raise
        except (Exception, SystemExit) as error:
            raise self._convert_error(error) from None
        finally:
            sys.path[:], sys.dont_write_bytecode = search, cached
            del sys.modules[_MODULE]
            # So that the next run sees any edit to the lecturer's other modules.
            for name in set(sys.modules) - before:
                spec, top = getattr(sys.modules[name], "__spec__", None), name.partition(".")[0]
                origin = Path(getattr(spec, "origin", None) or "")
                if any(origin == f / f"{top}.py" or f / top in origin.parents for f in folders):
                    del sys.modules[name]

    def _convert_error(self, error: BaseException) -> UserError:
        message = f"{type(error).__name__}: {error}".removesuffix(": ")
        libraries = (Path(sys.prefix), Path(__file__).parents[3])
        own = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if (file := Path(frame.filename)).is_relative_to(self.root)
            and not any(file.is_relative_to(library) for library in libraries)
        ]
        if not own:
            return UserError(
                f'What "{self.name}" returned cannot be used. {message}', option="function"
            )
        last = own[-1]
        location = SourceLocation(format_path(Path(last.filename)), last.lineno, f"in {last.name}")
        return UserError(message, last.line or "", location)


def find_function(function: str, root: Path) -> FunctionSource:
    """Return the source of `function`, which is `path.py:name` or `module:name` under `root`.

    Raises:
        UserError: The file is absent, invalid or outside `root`, or lacks the function.
    """
    """Reads `module:name` or `path.py:name`, without running any of it."""
    where, _, name = function.rpartition(":")
    if not where or not name.isidentifier():
        message = f'Expected a file and a function, but found "{function}".'
        raise UserError(message, "Write it as `code/steps.py:trimmed_mean`.", option="function")
    root = root.resolve()
    relative = where if where.endswith(".py") else where.replace(".", "/") + ".py"
    path = (root / relative).resolve()
    if not path.is_relative_to(root):
        message = f'"{where}" is outside the course’s folder, and only its own code can run.'
        raise UserError(message, option="function")
    if not path.is_file():
        near = (
            file.relative_to(root).as_posix() for p in ("*.py", "*/*.py") for file in root.glob(p)
        )
        error = build_unknown_name_error("file in the course called", relative, sorted(near))
        error.option = "function"
        raise error
    text = read_text(path, limit=MAX_BYTES)
    try:
        tree = ast.parse(text)
        compile(tree, str(path), "exec", dont_inherit=True)
    except SyntaxError as fault:
        location = SourceLocation(format_path(path), fault.lineno)
        raise UserError(f"SyntaxError: {fault.msg}", (fault.text or "").strip(), location) from None
    if not any(name in _list_bound_names(node) for node in tree.body):
        defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
        error = build_unknown_name_error(f"function in {relative} called", name, defined)
        error.option = "function"
        raise error
    return FunctionSource(root, path, name, text, tree)


def _list_names(node: ast.AST) -> set[str]:
    """The names that a statement takes from its module."""
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    local = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
    if isinstance(node, ast.FunctionDef):
        local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        local -= {
            name
            for default in ast.walk(node.args)
            if isinstance(default, ast.Name)
            for name in [default.id]
        }
    return {name.id for name in names} - local


def _list_bound_names(node: ast.AST) -> set[str]:
    """The module's names that a statement binds or may change."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    if isinstance(node, ast.If) and "__name__" in _list_names(node.test):
        return set()
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
        return _list_names(node.value)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return _list_names(node.value.func) if isinstance(node.value.func, ast.Attribute) else set()
    return {name for child in ast.iter_child_nodes(node) for name in _list_bound_names(child)}
