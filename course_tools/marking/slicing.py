"""Which of a notebook's statements an answer depends on. The others are never run.

So marking trains no model and loads no data, and a student's unfinished experiment costs nothing.
"""

import ast
from collections.abc import Iterator

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def needed_by(own: list[ast.stmt], statements: list[ast.stmt], before: int) -> list[ast.stmt]:
    """Of `statements`, in order: those in `own`, and all that make or change a name that they use.

    Calls of `check` are left out. Past the first `before` statements, only new names count.
    """
    imported = {name for s in statements if _is_import(s) for name in bound(s)}
    early = {name for statement in statements[:before] for name in bound(statement)}
    writes = [
        (bound(s) | (_changed(s) - imported)) - (early if position >= before else set())
        for position, s in enumerate(statements)
    ]
    asked = [s for s in own if not (isinstance(s, ast.Expr) and "check" in _used(s))]
    kept = set(map(statements.index, asked))
    while True:
        names = {"*"}.union(*(_used(statements[position]) for position in kept))
        more = {position for position, written in enumerate(writes) if written & names}
        if more <= kept:
            return [statements[position] for position in sorted(kept)]
        kept |= more


def bound(statement: ast.AST) -> set[str]:
    """The global names that a statement defines, assigns or imports; "*" for a star import."""
    names = set()
    for node in _outer_nodes(statement):
        if isinstance(node, _SCOPES):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.split(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def binding(body: list[ast.stmt], name: str) -> list[ast.stmt]:
    return [statement for statement in body if name in bound(statement)]


def _changed(statement: ast.stmt) -> set[str]:
    """Names such as `table` in `table[0] = 1` or `table.append(1)`."""
    names = set()
    for node in _outer_nodes(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            node = node.value.func
        elif not isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        while isinstance(node, ast.Attribute | ast.Subscript):
            if isinstance(node := node.value, ast.Name):
                names.add(node.id)
    return names


def _used(node: ast.AST) -> set[str]:
    """The global names that a statement reads, now or when its functions are called."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = {name for child in ast.iter_child_nodes(node) for name in _used(child)}
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        body = node.body if isinstance(node.body, list) else [node.body]
        local = {a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)}
        declared = {name for g in ast.walk(node) if isinstance(g, ast.Global) for name in g.names}
        return (names - local.union(*map(bound, body))) | declared | _used(node.args)
    if isinstance(node, _COMPREHENSIONS):
        own = {name for loop in node.generators for name in bound(loop.target)}
        return (names - own) | _used(node.generators[0].iter)
    return names


def _outer_nodes(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*_SCOPES, *_COMPREHENSIONS, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from _outer_nodes(child)


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)
