"""What every lesson's text and code must have: messages, a close and defined terms."""

import ast
import re
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parent.parent
LESSONS = {path: nbformat.read(path, 4) for path in sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))}
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def sources(path, kind):
    return [cell.source for cell in LESSONS[path].cells if cell.cell_type == kind]


def singular(term):
    return term.lower().removesuffix("s")


@each_lesson
def test_every_assert_has_a_message(path):
    nodes = [node for source in sources(path, "code") for node in ast.walk(ast.parse(source))]
    assert [ast.unparse(n) for n in nodes if isinstance(n, ast.Assert) and not n.msg] == []


@each_lesson
def test_a_lesson_closes_with_pytorch_and_links_to_its_solutions_and_the_glossary(path):
    text = "\n".join(sources(path, "markdown"))
    headings = re.findall(r"^## (.*)", text, re.MULTILINE)
    assert headings[-3:] == ["What to remember", "In PyTorch", "Papers to read"]
    assert f"(solutions/{path.stem}.py)" in text and "(../docs/glossary.md)" in text


@each_lesson
def test_code_from_an_earlier_lesson_is_unchanged(path):
    for cell in LESSONS[path].cells:
        if number := re.match(r"from-(\d\d)\b", cell.id):
            (earlier,) = (other for other in LESSONS if other.name.startswith(number[1]))
            there = {ast.unparse(n) for s in sources(earlier, "code") for n in ast.parse(s).body}
            assert {ast.unparse(node) for node in ast.parse(cell.source).body} <= there


def test_the_glossary_has_each_bold_term_once_with_its_lesson_and_its_chinese():
    bold = [
        (singular(term), path.name)
        for path in LESSONS
        for term in re.findall(r"\*\*(.+?)\*\*", "\n".join(sources(path, "markdown")))
        if term[-1] not in ".?:"  # a sentence, or the label of a question
    ]
    row = r"^\| (.+?) \| [^|]+\. \| \[\d\d\]\(\.\./notebooks/(\S+)\) \| .*[\u4e00-\u9fff].* \|$"
    glossary = re.findall(row, (ROOT / "docs/glossary.md").read_text("utf-8"), re.MULTILINE)
    assert sorted((singular(term), lesson) for term, lesson in glossary) == sorted(set(bold))
    assert len(dict(bold)) == len(set(bold))  # no term is defined in two lessons
