"""List what a release's lessons, solutions and manual show a user, so that it can be kept working.

Each use is one line of Python, with `_` for every argument: `course_lib.data.fetch(_)`. A call
that ends in `...` has further arguments, which the source does not spell out.
"""

import argparse
import ast
import inspect
import json
import pkgutil
import re
import shlex
from contextlib import redirect_stderr, suppress
from io import StringIO
from unittest.mock import patch

from course_lib.backend import keras
from course_lib.cli import main

# Attributes that only share a name with one of a lesson's own objects, or of Python's.
COINCIDENCES = r"(blocks|encoder|decoder)\[0\]|device\.wait|hypothesis\.(count|index)|report\.steps"

# Checking a line against today's code


def check_use(line, objects):
    """Raise an error unless this use works. It starts at `course_lib` or one of the `objects`."""
    node = ast.parse(line, mode="eval").body
    if not isinstance(node, ast.Call):
        look_up(line, objects)
        return
    signature = inspect.signature(look_up(ast.unparse(node.func), objects))
    positional = [argument for argument in node.args if isinstance(argument, ast.Name)]
    bind = signature.bind if positional == node.args else signature.bind_partial
    bind(*positional, **{keyword.arg: None for keyword in node.keywords})


def look_up(path, objects):
    if path.startswith("course_lib"):
        return pkgutil.resolve_name(path)
    found = eval(path, dict(objects))
    return found.call if isinstance(found, keras.Layer) else found


def command_parser():
    """The parser that `course` uses, caught before it parses anything."""
    with patch.object(argparse.ArgumentParser, "parse_known_args", autospec=True) as parse:
        parse.side_effect = SystemExit
        with suppress(SystemExit):
            main([])
    return parse.call_args.args[0]


def accepts(parser, command):
    with suppress(SystemExit, ValueError), redirect_stderr(StringIO()):
        return not parser.parse_known_args(shlex.split(command, comments=True)[1:])[1]
    return False


# Finding the lines in a release


def read_release(root):
    """Returns its programs, as syntax trees, and its prose. The prose's code spans are programs."""
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("data/**/README.md")]
    pages += root.glob("notebooks/assignments/solutions/*.md")
    prose = [page.read_text("utf-8") for page in pages if page.name != "development.md"]
    sources = [path.read_text("utf-8") for path in root.glob("notebooks/**/solutions/*.py")]
    for path in root.glob("notebooks/**/*.ipynb"):
        cells = json.loads(path.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        sources.append(re.sub(r"(?m)^(\s*)[%!].*", r"\1pass", "\n".join(code)))
        prose += ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    prose = "\n".join(prose)
    sources += re.findall(r"(?s)```python\n(.*?)```", prose)
    programs = [ast.parse(source) for source in sources if is_python(source)]

    packages = ["data", "batching", "models", "training", "planning"]
    public = ["import course_lib", "from course_lib.classroom import plots, runs"]
    for package in packages:
        names = pkgutil.resolve_name(f"course_lib.{package}").__all__
        public.append(f"from course_lib.{package} import {', '.join(names)}")
    spans = [span for span in re.findall(r"`([^`\n]+)`", prose) if is_python(span)]
    return [*programs, ast.parse("\n".join(public + spans))], prose


def is_python(source):
    with suppress(SyntaxError):
        return bool(ast.parse(source).body)
    return False


def imported_names(program):
    names = {}
    for node in ast.walk(program):
        if isinstance(node, ast.Import):
            names |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
    return names


def assigns(node, name):
    return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name


def arguments_of(call, program):
    """Such as "(_, _, steps=_)". A `**plan` gives the keys of the dictionary `plan`."""
    positional = ["_" for argument in call.args if not isinstance(argument, ast.Starred)]
    keywords = {keyword.arg for keyword in call.keywords}
    if len(positional) < len(call.args) or None in keywords:
        positional.append("...")
    for name in [ast.unparse(keyword.value) for keyword in call.keywords if not keyword.arg]:
        above = [n for n in ast.walk(program) if assigns(n, name) and n.lineno < call.lineno]
        for latest in sorted(above, key=lambda node: node.lineno)[-1:]:
            keywords |= {getattr(key, "value", None) for key in getattr(latest.value, "keys", [])}
    return f"({', '.join(positional + [f'{name}=_' for name in sorted(keywords - {None})])})"


def uses_in(program):
    """Yield each use of a name of the library, and each `.attribute` of an unknown object."""
    imported = imported_names(program)
    calls = {node.func: node for node in ast.walk(program) if isinstance(node, ast.Call)}
    for node in ast.walk(program):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "replace":
            yield from (f".{keyword.arg}" for keyword in node.keywords)
        if not isinstance(node, ast.Name | ast.Attribute):
            continue
        first, dot, rest = ast.unparse(node).partition(".")
        if imported.get(first, "").startswith("course_lib") and "(" not in rest:
            use = imported[first] + dot + rest
        elif isinstance(node, ast.Attribute) and first not in ("self", "np", "tf", "keras", "plt"):
            use = f".{node.attr}"
        else:
            continue
        yield use
        if node in calls:
            yield use + arguments_of(calls[node], program)


def is_ours(thing):
    return type(thing).__module__.startswith("course_lib")


def attribute_uses(path, thing, uses):
    """Yield the `uses` that may be of `thing`, and so on for the library's objects inside it."""
    inherited = dir(keras.Model()) if isinstance(thing, keras.Layer) else []
    for use in uses:
        name = use[1:].partition("(")[0]
        if name in inherited or name.startswith("_") or not hasattr(thing, name):
            continue
        yield path + use
        value, inner = getattr(thing, name), path + use
        if isinstance(value, list | tuple) and value:
            value, inner = value[0], f"{inner}[0]"
        if is_ours(value) and "(" not in use:
            yield from attribute_uses(inner, value, uses)


def shown_uses(programs, prose, objects):
    """The uses that work in this release. An object's attributes are matched by name alone."""
    uses = {use for program in programs for use in uses_in(program)}
    uses |= {f".{name}" for name in re.findall(r"`([a-z]+_[a-z_]+)[`=]", prose)}
    lines = {use for use in uses if re.match(r"course_lib\.(?!backend\.\w+\.)", use)}
    for name, thing in objects.items():
        lines.update(attribute_uses(name, thing, [use for use in uses if use[0] == "."]))
    working = []
    for line in sorted(lines):
        with suppress(AttributeError, TypeError, ValueError, ImportError, SyntaxError):
            check_use(line, objects)
            working.append(line)
    called = {line.partition("(")[0] for line in working if "(" in line}
    return [line for line in working if line not in called and not re.search(COINCIDENCES, line)]


def shown_commands(prose):
    """The whole commands in the prose, and a command for each flag and choice that it names."""
    parser = command_parser()
    candidates = set(re.findall(r"\bcourse [a-z]+[^`\n|\[\\]*", prose))
    (subparsers,) = parser._subparsers._group_actions
    for command, subparser in subparsers.choices.items():
        start = f"course {command}"
        for action in subparser._actions:
            if action.required:
                value = next(iter(action.choices or ["2"]))
                start += " " + with_values(action, value, action.option_strings)
        candidates.add(start)
        for action in subparser._actions:
            for flag in action.option_strings:
                if not action.required and re.search(rf"{flag}(?![\w-])", prose):
                    values = action.choices or ["2", "0.5"]
                    tried = [f"{start} {with_values(action, value, [flag])}" for value in values]
                    working = [line for line in tried if accepts(parser, line)]
                    candidates.update(working if action.choices else working[:1])
    lines = {line.partition(" #")[0].strip() for line in candidates if "--help" not in line}
    return sorted(line for line in lines if accepts(parser, line))


def with_values(action, value, flag):
    count = action.nargs if isinstance(action.nargs, int) else 1
    return " ".join(flag + [str(value)] * count)
