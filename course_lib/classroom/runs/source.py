"""Find the source of a notebook's functions and running cell, and the names that it reads."""

import ast
import inspect
import linecache
import symtable
from collections.abc import Iterator
from traceback import walk_stack
from types import CodeType, FrameType


def _cell(code: CodeType) -> str:
    """IPython files each cell that it runs in `linecache`, as Python does each module."""
    return "".join(linecache.getlines(code.co_filename))


def definitions(code: CodeType) -> list[ast.FunctionDef | ast.Lambda]:
    """The function that `code` was compiled from, with any lambdas that begin on its line."""
    found = []
    for node in ast.walk(ast.parse(_cell(code))):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = [*getattr(node, "decorator_list", []), node][0]
            if first.lineno == code.co_firstlineno:
                found.append(node)
    return found


def global_names(code: CodeType) -> set[str]:
    """The global variables that a function uses, also in the functions inside it."""
    lines = {node.lineno for node in definitions(code)}

    def search(scope: symtable.SymbolTable, inside: bool) -> Iterator[str]:
        if isinstance(scope, symtable.Function) and (inside or scope.get_lineno() in lines):
            inside = True
            yield from scope.get_globals()
        for child in scope.get_children():
            yield from search(child, inside)

    return set(search(symtable.symtable(_cell(code), code.co_filename, "exec"), False))


def written_members(cls: type) -> dict[str, object]:
    """A class's methods and constants, without those that Python or a decorator has added."""
    members = {}
    for name, member in vars(cls).items():
        code = getattr(inspect.unwrap(member), "__code__", None)
        if not name.startswith(("__", "_abc")) or (code and _cell(code)):
            members[name] = member
    return members


def calling_frames() -> list[FrameType]:
    """The frames of the notebook that has called the library: its functions, then its cell."""
    frames = [frame for frame, _ in walk_stack(inspect.currentframe())]
    outside = [f for f in frames if not f.f_globals.get("__name__", "").startswith("course_lib.")]
    return [frame for frame in outside if frame.f_globals is outside[0].f_globals]


def running_code(frame: FrameType) -> tuple[str, set[str]]:
    """A running function's source, or a cell's down to the running statement, without comments.

    Also returns the names that it has read so far, apart from those that it assigns itself.
    """
    trees: list[ast.AST] = [*definitions(frame.f_code)]
    if frame.f_code.co_name == "<module>":
        cell = ast.parse(_cell(frame.f_code))
        trees = [statement for statement in cell.body if statement.lineno <= frame.f_lineno]
    names = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)]
    read = {name.id for name in names if name.lineno <= frame.f_lineno}
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return "\n".join(map(ast.unparse, trees)), read - assigned - set(frame.f_code.co_varnames)
