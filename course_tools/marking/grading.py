"""`course grade`, from the export to the files that it writes."""

import re
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from os import cpu_count
from pathlib import Path

from course_lib.classroom.language import say, speaking
from course_lib.errors import CourseError
from course_lib.files import write_atomically
from course_lib.progress import progress_bar
from course_tools.marking.export import File, opened
from course_tools.marking.feedback import feedback, upload_zip
from course_tools.marking.gradebook import Gradebook
from course_tools.marking.outputs import Outputs
from course_tools.marking.runner import Runner
from course_tools.marking.scheme import Scheme, schemes
from course_tools.marking.sheet import Row, Writing, earlier_rows, sheet
from course_tools.marking.submission import Submission, read_submission
from course_tools.marking.tables import encoded
from course_tools.marking.totals import handed_in, summary, totals, totals_sheet
from course_tools.marking.worker import Mark, Task, private_checks
from course_tools.marking.writing import merge_writing, read_writing
from course_tools.workspace.material import choose

_ANSWERS = re.compile(r"""classroom\.checks|import.*\bchecks\b|["'/\\]solutions["'/\\]""")
_ADVISED = "from course_lib.classroom.checks import failing_arguments"  # by `check` itself
Known = Callable[[str], dict[str, Scheme]]  # the schemes in a language


def grade(
    export: Path,
    out: Path,
    *,
    checks: Path | None = None,
    seconds: float = 60,
    jobs: int = 0,
    own: Path | None = None,
    only: Sequence[str] = (),
    seed: int | None = None,
    gradebook: Sequence[Path] = (),
    column: str | None = None,
) -> list[Row]:
    """Mark every file in `export`, and write the `Outputs`. `gradebook` is the paths in and out."""
    known, paths = cache(partial(schemes, own)), Outputs.beside(out)
    private = _private(known("en"), checks)
    only = list(choose(known("en"), only))
    earlier = earlier_rows(out)
    seeds = (int(row["seed"]) for row in earlier if row.get("seed", "").isdecimal())
    seed = seed or next(seeds, 1 + secrets.randbelow(999_999))
    book = Gradebook(gradebook[0], column) if gradebook else None
    paths.require_free(export, gradebook, book)
    read_writing(paths.writing)  # a slip in it is reported now, and not after the marking
    with opened(export, skip=[*paths, *gradebook, *filter(None, [checks, own])]) as files:
        if book:
            book.require_some([file.owner for file in files])
            late = (f.owner._replace(late=f.owner.late or book.is_late(f.owner)) for f in files)
            files = [file._replace(owner=owner) for file, owner in zip(files, late, strict=True)]
        read = [_read(file, known) for file in files]
    for number in {row.lesson for row, _ in read} - {""}:
        known("en")[number].require_checks(private)
    paths.feedback.mkdir(parents=True, exist_ok=True)  # fails now, and not after the marking
    rows = _mark_all(read, known, Runner(checks, seconds, seed), jobs)

    paths.keep_earlier(earlier, rows, gradebook[1:])
    paths.feedback.mkdir(exist_ok=True)
    if writing := merge_writing(rows, read_writing(paths.writing)):
        write_atomically(paths.writing, writing)
    for row in rows:
        write_atomically(paths.feedback / row.feedback_file, encoded(feedback(row)))
    if upload := upload_zip(rows):
        write_atomically(paths.upload, upload)
    write_atomically(out, sheet(rows, seed))

    counted = {number: known("en")[number].out_of for number in only or handed_in(rows)}
    students = totals(rows, counted)
    write_atomically(paths.totals, totals_sheet(students, counted))
    lists = {
        "Totals count": list(counted),
        "Late": [total.name for total in students if total.late],
    }
    lists["Not counted (see --only)"] = sorted({row.lesson for row in rows} - {"", *counted})
    lists["Not marked (see --own)"] = sorted({name for row in rows for name in row.unknown})
    if book:
        lists |= book.fill(students, whole=own is None)
        write_atomically(gradebook[1], book.table.as_bytes())
    lines = summary(rows) + [f"{why}: {'; '.join(who)}" for why, who in lists.items() if who]
    printable = ("".join(filter(str.isprintable, line)) for line in lines)
    write_atomically(paths.summary, encoded("".join(f"{line}\n" for line in printable)))
    return rows


def _private(known: dict[str, Scheme], checks: Path | None) -> set[str]:
    """The exercises that the teacher's private file checks."""
    private = private_checks(checks) if checks else {}
    labels = {f"{number}.{name}" for number, scheme in known.items() for name in scheme.stubs}
    if unknown := set(private) - labels:
        raise CourseError(f"{checks} checks {unknown.pop()!r}, which is no exercise.")
    return set(private)


def _read(file: File, known: Known) -> tuple[Row, Submission | None]:
    try:
        found = read_submission(file.path, known)
    except (CourseError, OSError, RecursionError) as error:
        return Row(file.name, file.owner, notes=[f"Not marked. {error}"]), None
    return Row(file.name, file.owner, found.name, found.lesson, found.language), found


def _mark_all(
    read: list[tuple[Row, Submission | None]], known: Known, runner: Runner, jobs: int
) -> list[Row]:
    rows, pool = [], ThreadPoolExecutor(jobs or min(cpu_count() or 1, 4))
    try:
        with progress_bar("marking", total=len(read), unit="file") as bar:
            for row in pool.map(lambda item: _mark(item[0], item[1], known, runner), read):
                rows.append(row)
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)
    counts = Counter((row.student, row.lesson) for row in rows)
    for row in rows:
        if row.lesson and (count := counts[row.student, row.lesson]) > 1:
            row.doubts.append(f"{count} files have this {row.student[0]} and lesson.")
    return rows


def _mark(row: Row, submission: Submission | None, known: Known, runner: Runner) -> Row:
    if submission is None:
        return row
    scheme = known(row.language)[row.lesson]
    own_checks = {name: task.own_check for name, task in scheme.own.items()}
    tasks = {
        name: Task(f"{row.lesson}.{name}", statements, own_checks.get(name, ()))
        for name, (statements, _) in submission.answers.items()
        if statements
    }
    with speaking(row.language):
        marks = dict(zip(tasks, runner.marks([*tasks.values()], row.language), strict=True))
        if not row.name and not row.owner.id:
            row.notes.append(say("No name was given."))
    for name, (statements, note) in submission.answers.items():
        mark, row.points[name] = marks.get(name, Mark("missing")), scheme.points(name)
        row.marks[name] = mark._replace(earned=min(mark.earned, row.points[name]))
        if note:
            row.notes.append(f"{name}: {note}.")
        if mark.status == "stopped":
            row.notes.append(f"{name}: {mark.hint}")
        if _ANSWERS.search("\n".join(s for s in statements if s != _ADVISED)):
            row.doubts.append(f"{name}: it mentions the course's own answers, so needs a look.")
    for number, text in submission.writing.items():
        row.writing[number] = Writing(text, scheme.questions[number].points)
    absent = [name for name in scheme.stubs if name not in row.marks]
    absent += [f"question {number}" for number in scheme.questions if number not in row.writing]
    if absent:
        row.doubts.append(f"Not in this student's handout, so not counted: {', '.join(absent)}.")
    if unknown := submission.unknown:
        row.unknown = [f"{row.lesson}.{name}" for name in unknown]
        row.doubts.append(f"Not marked, since no --own folder has them: {', '.join(unknown)}.")
    return row
