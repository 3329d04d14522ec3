"""Today's lesson, with a student's work from their copy of an earlier version."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course_lib.classroom.language import say
from course_tools.workspace.matching import Match

LABEL = "From your old copy"


@dataclass
class Merged:
    cells: list[NotebookNode] = field(default_factory=list)
    carried: Counter[str] = field(default_factory=Counter)  # how many of each kind of work
    remarks: list[str] = field(default_factory=list)  # what the student should look at


def merge(
    matches: list[Match], fresh: list[NotebookNode], then: dict[str, str], now: dict[str, str]
) -> Merged:
    """The cells come in today's order, and each of the student's own after the one it followed."""
    merged = Merged()
    edited, following = _sort_work(matches, then, now, merged)
    present = [match.origin for match in matches if match.origin in then]
    own_code = "\n".join(c.source for c in _all(edited, following) if c.cell_type == "code")
    merged.cells += following[None]
    left_out = 0
    for cell in fresh:
        if cell.id in present or cell.id not in then:
            merged.cells.append(edited.get(cell.id, cell))
        elif _has_stand_in(cell.id, own_code):
            pass  # the empty stub would replace the student's answer or name
        elif then[cell.id] == now[cell.id]:
            left_out += 1
        else:
            merged.cells.append(cell)
            merged.remarks.append(
                f"{_quoted(cell)} was gone from your copy. The course has changed it, so it is "
                "back. If you had moved its text into another cell, delete the old text there."
            )
        merged.cells += following[cell.id]
    if left_out:
        merged.remarks.append(
            f"Still left out, as in your copy: {counted(left_out, 'lesson cell')}."
        )
    if present != [origin for origin in then if origin in present]:
        merged.remarks.append("The cells that you moved are back in the lesson's order.")
    return merged


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def _sort_work(
    matches: list[Match], then: dict[str, str], now: dict[str, str], merged: Merged
) -> tuple[dict[str, NotebookNode], dict[str | None, list[NotebookNode]]]:
    """The cells that take the place of the lesson's, and those that follow each of the lesson's."""
    edited = {}
    following: dict[str | None, list[NotebookNode]] = defaultdict(list)
    anchor, adrift = None, False
    for match in matches:
        cell, origin = match.cell, match.origin
        if origin is None:
            following[anchor].append(cell)
            merged.carried["added cell"] += bool(cell.source.strip())
            if adrift and cell.source.strip():
                merged.remarks.append(
                    f"Your cell {_quoted(cell)} followed one that the lesson no longer has. "
                    "It now follows the nearest earlier cell."
                )
            continue
        adrift = origin not in now
        anchor = anchor if adrift else origin
        if match.intact:
            continue
        is_answer, is_name = origin.startswith(("exercise-", "answer-")), origin == "student"
        if not adrift and (is_answer or is_name or then.get(origin) == now[origin]):
            edited[origin] = cell
            merged.carried["answer" if is_answer else "name" if is_name else "edited cell"] += 1
        else:
            cause = "removed" if adrift else "changed"
            following[anchor].append(_set_aside(cell, cause))
            merged.remarks.append(
                f"Not placed: you edited {_quoted(cell)}, and the course has {cause} that cell. "
                f'Yours is kept as text that does not run; search for "{LABEL}".'
            )
    return edited, following


def _set_aside(cell: NotebookNode, cause: str) -> NotebookNode:
    text = cell.source
    if cell.cell_type != "markdown":
        fence = max(["``", *re.findall("`+", text)], key=len) + "`"
        text = f"{fence}python\n{text}\n{fence}"
    advice = say(
        "You edited a cell here, and the course has {} it. "
        "Copy what you need from your version below, and then delete this cell.",
        say("removed") if cause == "removed" else say("changed"),
    )
    aside = new_markdown_cell(f"**{LABEL}.** {advice}\n\n{text}")
    if "attachments" in cell:  # pasted pictures
        aside.attachments = cell.attachments
    return aside


def _all(
    edited: dict[str, NotebookNode], following: dict[str | None, list[NotebookNode]]
) -> list[NotebookNode]:
    return [*edited.values(), *(cell for cells in following.values() for cell in cells)]


def _has_stand_in(origin: str, code: str) -> bool:
    if origin.startswith("exercise-"):
        return defines(code, origin.removeprefix("exercise-"))
    return origin == "student" and defines(code, "STUDENT")


def defines(code: str, name: str) -> bool:
    return bool(re.search(rf"^((def|class) {name}\b|{name} *=)", code, re.MULTILINE))


def _quoted(cell: NotebookNode) -> str:
    line = cell.source.strip().partition("\n")[0].strip()
    return f"`{line[:40]}{'...' * (len(line) > 40)}`"
