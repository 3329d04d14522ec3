"""The messages that checks and marking show to a student, and how the catalogue differs."""

import ast
import importlib
import json
import re
from collections.abc import Iterator
from string import Formatter

from course_lib.classroom.checks.part import Part, hint_of
from course_lib.classroom.language import catalogue
from course_lib.files import bundled

CATALOGUE = bundled("notebooks/zh/messages.po")
_STATUSES = ["correct", "not yet", "not attempted", "stopped", "missing"]
_MESSAGE_AT = {"say": 0, "Fault": 0, "agree": 2}  # the position of the argument that is translated


def english() -> list[str]:
    """From the source for the calls that translate, and from the checks for their hints."""
    found = list(_STATUSES)
    homes = [
        "course_lib/classroom",
        "course_lessons",
        "course_tools/marking",
        "course_tools/workspace",
    ]
    for path in sorted(path for home in homes for path in bundled(home).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(func=ast.Name(id=name)) if name in _MESSAGE_AT:
                    found += [_text(argument) for argument in node.args[_MESSAGE_AT[name] :][:1]]
                case ast.Assert(msg=message) if path.parent.name.startswith("assignment"):
                    found.append(_text(message))
        if path.name == "checks.py":
            module = importlib.import_module(f"course_lessons.{path.parent.name}.checks")
            for check in module.EXERCISES.values():
                if isinstance(check, Part):
                    found += map(hint_of, check.tests)
                else:
                    found += [check.subject, *check.mistakes, *check.cases]
    return list(dict.fromkeys(filter(None, found)))


def faults() -> Iterator[str]:
    wanted, chinese = english(), catalogue("zh")
    yield from (f"{text!r} is no longer in the English." for text in chinese if text not in wanted)
    for text in wanted:
        if text not in chinese:
            yield f'Add this, with its translation:\nmsgid {json.dumps(text)}\nmsgstr ""'
        elif _facts(text) != _facts(chinese[text]):
            yield f"{text!r} differs from its translation in braces, code spans or numbers."


def _facts(text: str) -> tuple:
    formats = sorted(str(spec) for _, name, spec, _ in Formatter().parse(text) if name is not None)
    numbers = re.findall(r"\d+(?:\.\d+)?", re.sub(r"\{.*?\}|,(?=\d{3})", "", text))
    return formats, set(re.findall("`.+?`", text)), set(numbers)


def _text(node: ast.AST | None) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else ""
