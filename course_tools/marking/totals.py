"""Each student's total over several notebooks, and a summary of the class."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import median

from course_tools.marking.sheet import Row
from course_tools.marking.tables import as_csv

_WORST = 3  # exercises that the summary names, for each notebook


@dataclass
class Total:
    files: list[Row]
    best: dict[str, Row] = field(default_factory=dict)  # for each notebook that counts
    out_of: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        first = self.files[0]
        return next(filter(None, (row.name for row in self.files)), first.owner.name or first.file)

    @property
    def score(self) -> float:
        return sum(row.score for row in self.best.values())

    @property
    def late(self) -> bool:
        return any(row.owner.late for row in self.files)


def handed_in(rows: list[Row]) -> list[str]:
    """The notebooks that count by default: one student's wrong file must not lower every total."""
    students = {row.student for row in rows if row.lesson}
    counts = Counter(
        lesson for _, lesson in {(row.student, row.lesson) for row in rows if row.lesson}
    )
    return sorted(lesson for lesson, count in counts.items() if 4 * count >= len(students))


def totals(rows: list[Row], counted: dict[str, int]) -> list[Total]:
    """`counted` has the points of each notebook that counts. A missing one scores 0 of those."""
    by_student = defaultdict(list)
    for row in rows:
        by_student[row.student].append(row)
    found = [Total(files) for files in by_student.values()]
    for total in found:
        for lesson, points in counted.items():
            if tries := [row for row in total.files if row.lesson == lesson]:
                total.best[lesson] = max(tries, key=lambda row: row.score / (row.out_of or 1))
            total.out_of += total.best[lesson].out_of if tries else points
            if len(tries) != 1:
                best = f"{lesson}: the best of {len(tries)} files."
                total.notes.append(best if tries else f"{lesson} is missing.")
        others = sorted({row.lesson for row in total.files} - {*counted})
        total.notes += [f"{n} does not count." if n else "A file was not marked." for n in others]
        answers = (answer for row in total.best.values() for answer in row.writing.values())
        if any(answer.waiting for answer in answers):
            total.notes.append("Writing that is not marked counts 0.")
    return found


def totals_sheet(found: list[Total], counted: dict[str, int]) -> bytes:
    titles = (f"lesson_{lesson}" for lesson in counted)
    lines: list[list] = [["student_id", "name", *titles, "total", "out_of", "late", "notes"]]
    for total in found:
        scores = [total.best[lesson].score if lesson in total.best else "" for lesson in counted]
        scores += [total.score, total.out_of] if total.best else ["", ""]
        ending = ["late" * total.late, " ".join(total.notes)]
        lines.append([total.files[0].owner.id, total.name, *scores, *ending])
    return as_csv(lines)


def summary(rows: list[Row]) -> list[str]:
    """For each notebook: the scores, and the exercises that failed most, with the usual reason."""
    lines = []
    for lesson in sorted({row.lesson for row in rows} - {""}):
        group = [row for row in rows if row.lesson == lesson]
        scores, most = [row.score for row in group], max(row.out_of for row in group)
        spread = f"median {median(scores):g} of {most}, from {min(scores):g} to {max(scores):g}"
        lines.append(f"{lesson}: {len(group)} handed in; {spread}.")
        reasons: dict[str, Counter[str]] = defaultdict(Counter)
        for name, mark in (item for row in group for item in row.marks.items()):
            if mark.status != "correct":
                other = "another mistake" if mark.status == "not yet" else mark.status
                reasons[name][mark.mistake or other] += 1
        for name in sorted(reasons, key=lambda name: -reasons[name].total())[:_WORST]:
            lines.append(f"  {name}: {reasons[name].total()} did not pass.")
            lines += [f"    {count}: {reason}" for reason, count in reasons[name].most_common(2)]
    unread = Counter(" ".join(row.notes) for row in rows if not row.lesson)
    return lines + [f"{count} of the files: {reason}" for reason, count in unread.most_common(3)]
