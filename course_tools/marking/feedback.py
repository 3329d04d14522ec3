"""What a student gets back: a page for each file, and a zip that the platform hands round."""

import io
import json
import zipfile
from collections import defaultdict
from pathlib import PurePosixPath

from course_lib.classroom.checks import show_mark
from course_lib.classroom.language import say, speaking
from course_tools.marking.sheet import Row, Writing
from course_tools.marking.tables import encoded


def feedback(row: Row) -> str:
    lines = [row.name or row.file]
    with speaking(row.language):
        if row.lesson.startswith("A"):
            lines.append(say("Assignment {}: {:g} of {}", row.lesson, row.score, row.out_of))
        elif row.lesson:
            lines.append(say("Lesson {}: {:g} of {}", row.lesson, row.score, row.out_of))
        lines.append("")
        for number, (name, mark) in enumerate(row.marks.items(), 1):
            text = show_mark(mark.status, mark.earned, row.points[name], mark.hint)
            label = (
                say("Part {}", number) if row.lesson.startswith("A") else say("Exercise {}", number)
            )
            lines.append(f"{label}, {name}: {text}".replace("\n", "\n    "))
        for question, answer in row.writing.items():
            lines.append(
                say("Question {}: {} {}", question, _result(answer), answer.comment).strip()
            )
    return "\n".join([*lines, "", *row.notes]).strip() + "\n"


def _result(answer: Writing) -> str:
    if answer.waiting:
        return say("not marked yet, so its {} points count 0.", answer.out_of)
    if not answer.text:
        return say("no answer was found below it.")
    return say("{:g} of {} points.", answer.points, answer.out_of)


def upload_zip(rows: list[Row]) -> bytes | None:
    """Named as Moodle's and Canvas' importers expect. None if no file came from either."""
    pages = defaultdict(list)
    for row in rows:
        if row.owner.platform == "Moodle":  # it cuts a name at the first four underscores
            name = row.owner.name.replace("_", " ").lstrip(".~")
            pages[f"{name}_{row.owner.id}_assignsubmission_file_feedback.txt"].append(feedback(row))
        elif row.owner.platform == "Canvas":
            pages[PurePosixPath(row.file).name].append(feedback(row))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, texts in pages.items():
            text = "\n\n".join(texts)
            plain = name.encode(errors="replace").decode()
            archive.writestr(plain, _notebook(text) if name.endswith(".ipynb") else encoded(text))
    return content.getvalue() if pages else None


def _notebook(text: str) -> bytes:
    """Canvas shows feedback under the name of the student's own file, so it must open as one."""
    cell = {"cell_type": "raw", "metadata": {}, "source": text.splitlines(keepends=True)}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(errors="replace")
