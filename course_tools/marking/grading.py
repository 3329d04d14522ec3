"""`course grade`, from the export to the files that it writes."""

import os
import re
import secrets
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from course_lib.classroom.language import say, speaking
from course_lib.errors import CourseError
from course_lib.files import write_atomically
from course_lib.progress import progress_bar
from course_tools.marking.export import File, open_export
from course_tools.marking.feedback import feedback, upload_zip
from course_tools.marking.gradebook import Gradebook
from course_tools.marking.outputs import Outputs
from course_tools.marking.runner import Runner
from course_tools.marking.scheme import Scheme, schemes
from course_tools.marking.sheet import Row, Writing, earlier_rows, sheet
from course_tools.marking.submission import SchemesIn, Submission, read_submission
from course_tools.marking.tables import encoded
from course_tools.marking.totals import handed_in, summary, totals, totals_sheet
from course_tools.marking.worker import Mark, Task, private_checks
from course_tools.marking.writing import merge_writing, read_writing
from course_tools.workspace.material import choose

_COURSE_ANSWERS = re.compile(
    r"""classroom\.checks|import.*\bchecks\b|course_lessons|["'/\\]solutions["'/\\]"""
)
_ADVISED = "from course_lib.classroom.checks import failing_arguments"  # by `check` itself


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
    """Mark every file in `export`, write the `Outputs`, and return the rows of the sheet `out`.

    The options are those of `course grade`. `gradebook` is the file to read and the one to write.
    """
    # Whatever may be refused comes before the long marking.
    schemes_in = cache(partial(schemes, own))
    known = schemes_in("en")
    private = _privately_checked(known, checks)
    only = list(choose(known, only))
    earlier = earlier_rows(out)
    seed = seed or _choose_seed(earlier)
    book = Gradebook(gradebook[0], gradebook[1], column) if gradebook else None
    paths = Outputs(out, book)
    paths.require_free([export, book.source] if book else [export])
    read_writing(paths.writing)
    not_submissions = [*paths.files, paths.feedback, paths.earlier, *gradebook, checks, own]
    with open_export(export, skip=[path for path in not_submissions if path]) as files:
        if book:
            book.require_some([file.owner for file in files])
        read = [_read(file, schemes_in) for file in files]
    rows = [row for row, _ in read]
    for row in rows:
        if row.lesson:
            known[row.lesson].require_checks(private)
        if book and book.is_late(row.owner):
            row.owner = row.owner._replace(late=True)
    paths.feedback.mkdir(parents=True, exist_ok=True)

    _mark_all(read, schemes_in, Runner(checks, seconds, seed), jobs)
    paths.keep_earlier(earlier, rows)
    _write_marks(paths, rows, seed)

    counted = {number: known[number].out_of for number in only or handed_in(rows)}
    students = totals(rows, counted)
    write_atomically(paths.totals, totals_sheet(students, counted))
    lists = {
        "Totals count": list(counted),
        "Late": [total.name for total in students if total.late],
        "Not counted (see --only)": sorted({row.lesson for row in rows} - {"", *counted}),
        "Not marked (see --own)": sorted({name for row in rows for name in row.unknown}),
    }
    if book:
        lists |= book.fill(students, skip_unknown=own is None)
        write_atomically(book.target, book.table.as_bytes())
    write_atomically(paths.summary, encoded(summary(rows, lists)))
    return rows


def _privately_checked(known: dict[str, Scheme], checks: Path | None) -> set[str]:
    """The exercises that the teacher's private file checks."""
    private = set(private_checks(checks)) if checks else set()
    labels = {f"{number}.{name}" for number, scheme in known.items() for name in scheme.stubs}
    if unknown := private - labels:
        raise CourseError(f"{checks} checks {unknown.pop()!r}, which is no exercise.")
    return private


def _choose_seed(earlier: list[dict[str, str]]) -> int:
    """The earlier sheet's, so that marking again agrees. Otherwise one that no student knows."""
    for row in earlier:
        if row.get("seed", "").isdecimal():
            return int(row["seed"])
    return 1 + secrets.randbelow(999_999)


def _read(file: File, schemes_in: SchemesIn) -> tuple[Row, Submission | None]:
    try:
        found = read_submission(file.path, schemes_in)
    except (CourseError, OSError, RecursionError) as error:
        return Row(file.name, file.owner, notes=[f"Not marked. {error}"]), None
    return Row(file.name, file.owner, found.name, found.lesson, found.language), found


def _mark_all(
    read: list[tuple[Row, Submission | None]], schemes_in: SchemesIn, runner: Runner, jobs: int
) -> None:
    """Fill in the row of each submission, `jobs` at a time."""

    def mark_one(item: tuple[Row, Submission | None]) -> None:
        row, submission = item
        if submission:
            _mark(row, submission, schemes_in(row.language)[row.lesson], runner)

    pool = ThreadPoolExecutor(jobs or min(os.cpu_count() or 1, 4))
    try:
        with progress_bar("marking", total=len(read), unit="file") as bar:
            for _ in pool.map(mark_one, read):
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)

    counts = Counter((row.student, row.lesson) for row, _ in read)
    for row, submission in read:
        count = counts[row.student, row.lesson]
        if submission and count > 1:
            told_by, _ = row.student
            row.doubts.append(f"{count} files have this {told_by} and lesson.")


def _mark(row: Row, submission: Submission, scheme: Scheme, runner: Runner) -> None:
    tasks = {}
    for name, answer in submission.answers.items():
        if answer.statements:
            own_check = scheme.own[name].own_check if name in scheme.own else ()
            tasks[name] = Task(f"{row.lesson}.{name}", answer.statements, own_check)
    with speaking(row.language):
        marks = dict(zip(tasks, runner.marks(list(tasks.values()), row.language), strict=True))
        if not row.name and not row.owner.id:
            row.notes.append(say("No name was given."))

    for name, answer in submission.answers.items():
        mark = marks.get(name, Mark("missing"))
        row.points[name] = scheme.points(name)
        row.marks[name] = mark._replace(earned=min(mark.earned, row.points[name]))
        if answer.note:
            row.notes.append(f"{name}: {answer.note}.")
        if mark.status == "stopped":
            row.notes.append(f"{name}: {mark.hint}")
        if any(_COURSE_ANSWERS.search(s) for s in answer.statements if s != _ADVISED):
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


def _write_marks(paths: Outputs, rows: list[Row], seed: int) -> None:
    """Add the teacher's points for writing to `rows`, and write the sheets and the feedback."""
    # It is read again, since the teacher may have typed in it during the marking.
    if writing := merge_writing(rows, read_writing(paths.writing)):
        write_atomically(paths.writing, writing)
    paths.feedback.mkdir(exist_ok=True)
    for row in rows:
        write_atomically(paths.feedback / row.feedback_file, encoded(feedback(row)))
    if upload := upload_zip(rows):
        write_atomically(paths.upload, upload)
    write_atomically(paths.sheet, sheet(rows, seed))
