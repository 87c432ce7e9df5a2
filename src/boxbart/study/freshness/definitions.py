"""A Python file as its top-level statements, and the names that each of them uses."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import resolve_name
from pathlib import Path

from boxbart.study.seeds import digest

Dotted = tuple[str, ...]

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Any other decorator may put what it decorates in a registry, where no name leads to it.
_PLAIN_DECORATORS = {"cache", "contextmanager", "dataclass", "jit", "lru_cache", "njit", "vectorize"}
_LOADERS = {"__import__", "import_module", "resolve_name"}
_NOT_RUN_ON_IMPORT = ("__name__ == '__main__'", "TYPE_CHECKING", "typing.TYPE_CHECKING")


@dataclass
class Uses:
    names: set[Dotted] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    loaded: set[Dotted] = field(default_factory=set)
    """What it imports by a name that is written out, at least in its start."""


@dataclass(eq=False)
class Statement:
    node: ast.stmt

    @cached_property
    def digest(self) -> str:
        """Of its code, without comments, docstrings or layout."""
        for node in [self.node, *_statements(self.node)]:
            if isinstance(body := getattr(node, "body", None), list):
                body[:] = [statement for statement in body if not _is_docstring(statement)]
        return digest(ast.dump(self.node, annotate_fields=False))

    @cached_property
    def uses(self) -> Uses:
        found = Uses()
        _gather(self.node, found)
        return found

    @cached_property
    def place(self) -> tuple[str, int]:
        """An order in which functions and classes may move freely, and other statements may not."""
        return getattr(self.node, "name", ""), self.node.lineno


class Source:
    def __init__(self, file: Path, package: str) -> None:
        self.definitions: dict[str, list[Statement]] = defaultdict(list)
        self.effects: list[Statement] = []
        """Statements that do something on import, and so may matter to any definition."""
        self.imports: dict[str, set[Dotted]] = defaultdict(set)
        """What each imported name stands for, in whichever scope. `*` has the modules of star imports."""
        self.imported: set[Dotted] = set()
        tree = ast.parse(file.read_bytes(), file)
        for node in _statements(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._add_import(node, package)
        for node in tree.body:
            if not _is_inert(node):
                statement = Statement(node)
                for name in _bound_names(node):
                    self.definitions[name].append(statement)
                if _has_effect(node):
                    self.effects.append(statement)

    def may_bind(self, name: str) -> bool:
        """False for locals and built-ins, which lead nowhere."""
        return any(key in self.definitions or key in self.imports for key in (name, "*", "__getattr__"))

    def members(self, class_name: str) -> Iterator[tuple[str, Statement]]:
        for statement in self.definitions.get(class_name, []):
            for node in getattr(statement.node, "body", []):
                yield from ((name, Statement(node)) for name in _bound_names(node))

    def _add_import(self, node: ast.Import | ast.ImportFrom, package: str) -> None:
        for alias in node.names:
            target = tuple(alias.name.split("."))
            if isinstance(node, ast.Import):
                self.imports[alias.asname or target[0]].add(target if alias.asname else target[:1])
            elif package or not node.level:
                module = resolve_name("." * node.level + (node.module or ""), package)
                target = (*module.split("."), *(() if alias.name == "*" else target))
                self.imports[alias.asname or alias.name].add(target)
            self.imported.add(target)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. Much quicker than `ast.walk`, which visits expressions too."""
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, block, ()):
            yield child
            yield from _statements(child)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_inert(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return not node.orelse and ast.unparse(node.test) in _NOT_RUN_ON_IMPORT
    return isinstance(node, ast.Import | ast.ImportFrom) or _is_docstring(node)


def _bound_names(node: ast.stmt) -> list[str]:
    """Empty unless the statement does nothing but bind names."""
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return [node.name]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = [part for target in targets for part in getattr(target, "elts", [target])]
        names = [part.id for part in parts if isinstance(part, ast.Name)]
        return names if len(names) == len(parts) else []
    return []


def _has_effect(node: ast.stmt) -> bool:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        decorators = (ast.unparse(getattr(each, "func", each)) for each in node.decorator_list)
        return any(name.rpartition(".")[2] not in _PLAIN_DECORATORS for name in decorators)
    # A call may change what another statement gets, as a draw from a shared generator does.
    return not _bound_names(node) or any(isinstance(part, ast.Call) for part in ast.walk(node))


def _loaded_by(call: ast.Call) -> Dotted:
    if call.args and getattr(call.func, "attr", getattr(call.func, "id", "")) in _LOADERS:
        start = next(
            iter(getattr(call.args[0], "values", call.args)), None
        )  # Of an f-string, its first part.
        if isinstance(start, ast.Constant) and (name := re.match(r"\w+([.:]\w+)*", str(start.value))):
            return tuple(re.split("[.:]", name[0]))
    return ()


def _gather(node: ast.AST, uses: Uses) -> None:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    uses.attributes.update(attributes)
    if isinstance(node, ast.Call) and (loaded := _loaded_by(node)):
        uses.loaded.add(loaded)
    if isinstance(node, ast.Name):
        uses.names.add((node.id, *attributes))
    elif isinstance(node, ast.Constant):
        uses.strings.update([node.value] if isinstance(node.value, str) else [])
    elif not (isinstance(node, ast.arg) or (isinstance(node, ast.stmt) and _is_docstring(node))):
        for child in ast.iter_child_nodes(node):
            if child is not getattr(node, "returns", None):  # A signature's types take no part in a run.
                _gather(child, uses)
