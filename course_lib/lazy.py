"""A package's exports, each imported when it is first used, so that a lesson loads little."""

import ast
import importlib
import inspect
import sys
from collections.abc import Callable


def lazy_exports(package: str) -> tuple[Callable[[str], object], Callable[[], list], list[str]]:
    """Return the `__getattr__`, `__dir__` and `__all__` of the package with this name.

    The exports are the `from MODULE import NAME` lines under `if TYPE_CHECKING:` in its
    `__init__.py`. Editors and mypy read those lines, but Python does not run them.
    An export must not have the name of a submodule, which would hide it.
    """
    module = sys.modules[package]
    homes = {}  # the module that defines each name
    for block in ast.parse(inspect.getsource(module)).body:
        if isinstance(block, ast.If):
            for statement in block.body:
                assert isinstance(statement, ast.ImportFrom) and statement.module
                for imported in statement.names:
                    homes[imported.name] = statement.module

    def get_attribute(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(homes[name]), name)

    def list_attributes() -> list[str]:
        return sorted({*vars(module), *homes})

    return get_attribute, list_attributes, sorted(homes)
