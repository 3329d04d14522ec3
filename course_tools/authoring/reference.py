"""Make `docs/reference.md` from `reference.md` in this folder, which has the recipes and examples.

A line there such as `::: data Vocabulary Vocabulary.build` names a package of `course_lib`, and
then the names whose signatures and docstrings replace that line. The source is parsed and not
imported, so this needs no TensorFlow.
"""

import ast
import re
import textwrap
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.files import bundled

Definition = ast.FunctionDef | ast.ClassDef


def reference_page() -> str:
    template = Path(__file__).with_suffix(".md").read_text("utf-8")
    return re.sub(r"(?m)^::: (.*)", lambda line: _entries(*line[1].split()), template)


def _entries(package: str, *names: str) -> str:
    entries = []
    for name in names:
        outer, _, method = name.partition(".")
        definition = _find(_statements(f"course_lib.{package}"), outer)
        if method:
            definition = _find(definition.body, method)
        call = f"{name}({_parameters(definition)})"
        signature = textwrap.fill(call, 80, subsequent_indent="    ", break_long_words=False)
        entries.append(f"```text\n{signature}\n```\n\n{ast.get_docstring(definition) or ''}")
    return "\n\n".join(entry.strip() for entry in entries)


def _statements(module: str) -> list[ast.stmt]:
    """The top-level statements of a module, and those under its `if TYPE_CHECKING:`."""
    path = bundled(module.replace(".", "/"))
    source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    body = ast.parse(source.read_bytes()).body
    return body + [inner for node in body if isinstance(node, ast.If) for inner in node.body]


def _find(statements: list[ast.stmt], name: str) -> Definition:
    """The definition of `name`, among `statements` or in the module that they import it from."""
    for node in statements:
        if isinstance(node, Definition) and node.name == name:
            return node
        if isinstance(node, ast.ImportFrom) and name in [alias.name for alias in node.names]:
            return _find(_statements(str(node.module)), name)
    raise CourseError(f"The reference lists {name}, which the library does not define there.")


def _parameters(definition: Definition) -> str:
    """What a call takes, with defaults but without types."""
    if isinstance(definition, ast.FunctionDef):
        for node in ast.walk(definition.args):
            if isinstance(node, ast.arg):
                node.annotation = None
        return re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(definition.args))
    fields = [node for node in definition.body if isinstance(node, ast.AnnAssign)]
    if not fields:
        return _parameters(_find(definition.body, "__init__"))
    return ", ".join(map(_field, fields))


def _field(node: ast.AnnAssign) -> str:
    """A parameter of a dataclass."""
    name = ast.unparse(node.target)
    if node.value is None:
        return name
    return f"{name}={ast.unparse(node.value) if isinstance(node.value, ast.Constant) else '...'}"
