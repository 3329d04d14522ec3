"""A cell's code as plain Python, with IPython's `%` and `!` lines."""

import ast
import re
import warnings

from course_lib.classroom.language import say

_TIME = re.compile(r"^([ \t]*(?:[\w, ]+= *)?)%time +", re.MULTILINE)  # what follows must still run


def parse_cell(source: str) -> list[ast.stmt] | str:
    """A cell's statements, or else what is wrong with it."""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with warnings.catch_warnings(action="ignore"):
            source = _TIME.sub(r"\1", re.sub(r"\A\s*%%(time|capture)\b.*", "", source))
            return ast.parse(TransformerManager().transform_cell(source)).body
    except SyntaxError as error:
        return say("has a syntax error on line {}: {}", error.lineno, error.msg)
    except (ValueError, RecursionError, MemoryError):
        return say("cannot be read as Python")


def defines(source: str, name: str) -> bool:
    """By the text, so that it holds for a cell with a syntax error too."""
    return bool(re.search(rf"^(def|class) {re.escape(name)}\b", source, re.MULTILINE))
