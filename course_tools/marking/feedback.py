"""What a student gets back: a page for each file, and a zip that the platform hands round."""

import io
import zipfile
from collections import defaultdict
from pathlib import PurePosixPath

from nbformat.v4 import new_notebook, new_raw_cell

from course_lib.classroom.checks import show_mark
from course_lib.classroom.language import say, speaking
from course_tools.marking.sheet import Row, Writing
from course_tools.marking.tables import encoded
from course_tools.notebook.document import as_bytes


def feedback(row: Row) -> str:
    """The page for one file, in the language of its notebook."""
    is_assignment = row.lesson.startswith("A")
    lines = [row.name or row.file]
    with speaking(row.language):
        if is_assignment:
            lines.append(say("Assignment {}: {:g} of {}", row.lesson, row.score, row.out_of))
        elif row.lesson:
            lines.append(say("Lesson {}: {:g} of {}", row.lesson, row.score, row.out_of))
        lines.append("")
        for number, (name, mark) in enumerate(row.marks.items(), 1):
            label = say("Part {}", number) if is_assignment else say("Exercise {}", number)
            text = show_mark(mark.status, mark.earned, row.points[name], mark.hint)
            lines.append(f"{label}, {name}: {text}".replace("\n", "\n    "))
        for question, answer in row.writing.items():
            text = say("Question {}: {} {}", question, _result(answer), answer.comment)
            lines.append(text.strip())
    return "\n".join([*lines, "", *row.notes]).strip() + "\n"


def _result(answer: Writing) -> str:
    if answer.waiting:
        return say("not marked yet, so its {} points count 0.", answer.out_of)
    if not answer.text:
        return say("no answer was found below it.")
    return say("{:g} of {} points.", answer.points, answer.out_of)


def upload_zip(rows: list[Row]) -> bytes | None:
    """The pages, named as Moodle or Canvas expects. None if no file came from either."""
    pages = defaultdict(list)
    for row in rows:
        if row.owner.platform == "Moodle":  # it cuts a name at the first four underscores
            name = row.owner.name.replace("_", " ").lstrip(".~")
            pages[f"{name}_{row.owner.id}_assignsubmission_file_feedback.txt"].append(feedback(row))
        elif row.owner.platform == "Canvas":
            pages[PurePosixPath(row.file).name].append(feedback(row))
    if not pages:
        return None
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, texts in pages.items():
            text = "\n\n".join(texts)
            if name.endswith(".ipynb"):  # Canvas keeps the student's name for it, so it must open
                page = as_bytes(new_notebook(cells=[new_raw_cell(text, id="feedback")]))
            else:
                page = encoded(text)
            archive.writestr(name.encode(errors="replace").decode(), page)
    return content.getvalue()
