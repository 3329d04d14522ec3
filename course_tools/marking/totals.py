"""Each student's total over several notebooks, and a summary of the class."""

from collections import Counter, defaultdict
from statistics import median

from course_tools.marking.sheet import Row
from course_tools.marking.tables import as_csv


class Total:
    """One student's `rows`, summed. `counted` has the points of each notebook that counts."""

    def __init__(self, rows: list[Row], counted: dict[str, int]) -> None:
        self.owner = rows[0].owner
        self.name = next((row.name for row in rows if row.name), self.owner.name or rows[0].file)
        self.late = any(row.owner.late for row in rows)
        self.best: dict[str, Row] = {}  # for each notebook that counts and was handed in
        self.out_of = 0
        self.notes = []
        for lesson, points in counted.items():
            tries = [row for row in rows if row.lesson == lesson]
            if not tries:
                self.out_of += points
                self.notes.append(f"{lesson} is missing.")
                continue
            self.best[lesson] = max(tries, key=lambda row: row.score / (row.out_of or 1))
            self.out_of += self.best[lesson].out_of
            if len(tries) > 1:
                self.notes.append(f"{lesson}: the best of {len(tries)} files.")
        self.score = sum(row.score for row in self.best.values())
        for lesson in sorted({row.lesson for row in rows} - set(counted)):
            self.notes.append(f"{lesson} does not count." if lesson else "A file was not marked.")
        if any(row.waiting for row in self.best.values()):
            self.notes.append("Writing that is not marked counts 0.")


def handed_in(rows: list[Row]) -> list[str]:
    """The notebooks from at least a quarter of the students. One wrong file must not count."""
    pairs = {(row.student, row.lesson) for row in rows if row.lesson}
    students = {student for student, _ in pairs}
    counts = Counter(lesson for _, lesson in pairs)
    return sorted(lesson for lesson, count in counts.items() if count >= len(students) / 4)


def totals(rows: list[Row], counted: dict[str, int]) -> list[Total]:
    by_student = defaultdict(list)
    for row in rows:
        by_student[row.student].append(row)
    return [Total(their_rows, counted) for their_rows in by_student.values()]


def totals_sheet(students: list[Total], counted: dict[str, int]) -> bytes:
    titles = [f"lesson_{lesson}" for lesson in counted]
    lines: list[list] = [["student_id", "name", *titles, "total", "out_of", "late", "notes"]]
    for total in students:
        scores = [total.best[lesson].score if lesson in total.best else "" for lesson in counted]
        scores += [total.score, total.out_of] if total.best else ["", ""]
        late = "late" if total.late else ""
        lines.append([total.owner.id, total.name, *scores, late, " ".join(total.notes)])
    return as_csv(lines)


def summary(rows: list[Row], lists: dict[str, list[str]]) -> str:
    """How each notebook went, why files were not marked, and then `lists` under their headings."""
    lines = []
    for lesson in sorted({row.lesson for row in rows if row.lesson}):
        lines += _lesson_summary(lesson, [row for row in rows if row.lesson == lesson])
    unread = Counter(" ".join(row.notes) for row in rows if not row.lesson)
    lines += [f"{count} of the files: {reason}" for reason, count in unread.most_common(3)]
    lines += [f"{heading}: {'; '.join(items)}" for heading, items in lists.items() if items]
    # It is printed, and students' names must not send commands to the terminal.
    return "".join("".join(filter(str.isprintable, line)) + "\n" for line in lines)


def _lesson_summary(lesson: str, rows: list[Row]) -> list[str]:
    """The scores, and the three exercises that failed most, with their usual reasons."""
    scores = [row.score for row in rows]
    most = max(row.out_of for row in rows)
    spread = f"median {median(scores):g} of {most}, from {min(scores):g} to {max(scores):g}"
    lines = [f"{lesson}: {len(rows)} handed in; {spread}."]
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for name, mark in row.marks.items():
            if mark.status != "correct":
                otherwise = "another mistake" if mark.status == "not yet" else mark.status
                reasons[name][mark.mistake or otherwise] += 1
    for name in sorted(reasons, key=lambda name: -reasons[name].total())[:3]:
        lines.append(f"  {name}: {reasons[name].total()} did not pass.")
        lines += [f"    {count}: {reason}" for reason, count in reasons[name].most_common(2)]
    return lines
