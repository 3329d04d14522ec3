"""Which rows of a table are its title and header, and which two columns hold the sentences."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from course_lib.data.scripts import main_script
from course_lib.data.table import MOST_TITLE_ROWS, Row
from course_lib.errors import CourseError

_SOURCE = "source|src|original|input|原文|源语言|源文"
_TARGET = "target|tgt|trg|translation|translated|output|译文|翻译|目标语言"
_LANGUAGE = (
    "english|chinese|mandarin|cantonese|german|french|spanish|italian|portuguese|dutch|russian"
    "|japanese|korean|arabic|hindi|turkish|polish|swedish|czech|greek|thai|vietnamese|ukrainian"
    "|deutsch|englisch|chinesisch|français|anglais|allemand|chinois|español|inglés|italiano"
    "|英文|英语|英語|中文|汉语|漢語|德语|法语|日语|日本語|한국어|русский|английский"
    "|en|eng|zh|zho|cmn|cn|de|deu|ger|fr|fra|es|spa|it|ita|pt|por|nl|ru|rus|ja|jp|jpn|ko|kor|ar"
)
_OTHER = (
    "text|sentences?|phrase|id|index|lang|language|col|column|field|question|answer|front|back"
    "|simplified|traditional|attribution|credit|licen[cs]e|notes?|comments?|句子|编号|序号"
)
_NAME = re.compile(
    rf"(?:{_SOURCE}|{_TARGET}|{_LANGUAGE}|{_OTHER})(?:\d{{0,2}}|[ab])", re.IGNORECASE
)
_CREDIT = re.compile(r"\bCC[- ]?(BY|0)\b|^(attribution|credit):|tatoeba\.org #|^©", re.IGNORECASE)
_NUMBER = re.compile(r"[\d\W_]+|[A-Za-z]{0,10}[-_#]?\d[A-Za-z\d_:.+-]*|https?://\S+|\\N")
_CODE = re.compile(r"[a-z]{2,3}([-_][A-Za-z]{2,4})?|(?i:train|dev|valid|test|true|false)")
_ENDED = re.compile(r"[.!?…。！？؟।\"”」»)]$")
_SAMPLE = 2000  # rows that are looked at, spread over the table


def is_credit(cell: str) -> bool:
    return bool(_CREDIT.search(cell))


def names_columns(cells: Sequence[str]) -> bool:
    """Whether two cells or more are made of words that people use for columns."""
    words = (re.findall(r"[^\W_]+", cell) for cell in cells if not re.search(r"[.!?。]$", cell))
    named = (
        any(map(_NAME.fullmatch, ws)) and all(_NAME.fullmatch(w) or w.isdigit() for w in ws)
        for ws in words
    )
    return sum(named) > 1


def find_start(name: str, rows: list[Row], header: bool | None) -> tuple[int, Row | None]:
    """How many rows come before the pairs, and the last of those if it names the columns."""
    usual = Counter(_filled(row) for row in _spread(rows) if _filled(row) > 1)
    width = max(usual, key=usual.__getitem__, default=2)

    def is_title(row: Row) -> bool:
        first = next(filter(None, row.cells))
        return _filled(row) < max(2, width - 1) or first.startswith("# ")

    top = rows[: MOST_TITLE_ROWS + 1]
    after_gap = [n for n in range(1, len(top)) if top[n].line > top[n - 1].line + 1]
    start = next((n for n, row in enumerate(top) if not is_title(row)), 0)
    if header is not False:
        for n, row in enumerate(top):
            # Lower down, "English, Deutsch" may be a pair, unless a gap or a title sets it off.
            set_off = n <= start or n in after_gap or is_title(top[n - 1])
            below = rows[n + 1].cells if n + 1 < len(rows) else []
            constant = any(a and a == b for a, b in zip(row.cells, below, strict=False))  # eng, cmn
            if (set_off or n == start + 1) and names_columns(row.cells) and not constant:
                return n + 1, row
            if n >= start and sum(bool(_ENDED.search(cell)) for cell in row.cells) > 1:
                break  # the pairs have begun
        if header or _stands_out(name, rows[start], _spread(rows[start + 1 :])):
            return start + 1, rows[start]
    # With no header, a row of one cell may be a pair that lost a side; a gap shows a title.
    comments = next((n for n, row in enumerate(top) if not row.cells[0].startswith("# ")), 0)
    return max([comments, *(n for n in after_gap if n <= start)]), None


def choose_columns(
    name: str, header: Row | None, rows: list[Row], wanted: Sequence[int | str] | None
) -> tuple[list[int], set[int]]:
    """The source's and the target's columns, from 0, and all those that belong to the table."""
    sample, names = _spread(rows), header.cells if header else []
    cells = {
        n: [row.cell(n) for row in sample]
        for n in range(min(max(len(row.cells) for row in sample), 1000))
    }
    counts = {n: sum(map(bool, column)) for n, column in cells.items()}
    used = [n for n, count in counts.items() if 2 * count >= len(sample)]
    if len(used) < 2:
        used = [n for n, count in counts.items() if count]
    known = {*used, *(n for n, text in enumerate(names) if text)}
    if wanted is not None:
        chosen = [_column(name, choice, names, len(cells)) for choice in wanted]
        if len(set(chosen)) != 2 or len(chosen) != 2:
            raise CourseError("--columns needs two different columns, such as 2,4.")
        return chosen, known | set(chosen)

    def mostly(n: int, test: Callable[[str], object]) -> bool:
        return sum(bool(test(cell)) for cell in cells[n] if cell) >= 0.75 * counts[n]

    def called(pattern: str, among: list[int]) -> list[int]:
        word = re.compile(rf"(?<![^\W_])({pattern})(?![^\W_])", re.IGNORECASE)
        return [n for n in among if header and word.search(header.cell(n))]

    text = [n for n in used if not mostly(n, is_credit)]
    if len(text) > 2:
        text = [
            n for n in text if not mostly(n, _NUMBER.fullmatch) and not mostly(n, _CODE.fullmatch)
        ]
    elif (
        text
        and len(rows) > 2
        and [row.cell(text[0]) for row in rows[:3]] in (list("012"), list("123"))
    ):
        text = text[1:]  # row numbers beside one column of text
    if len(text) > 2:
        text = [n for n in text if len(set(cells[n])) > 1 or len(sample) < 3]
    sources, targets = called(_SOURCE, text), called(_TARGET, text)
    if len(languages := called(_LANGUAGE, text)) == 2 < len(text):
        return languages, known  # beside English and German, "source" says where a pair is from
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources + targets, known
    if len(text) == 2:
        return text, known
    shown = ", ".join(f"{n + 1}: {sample[0].cell(n)[:25]!r}" for n in used[:6])
    raise CourseError(
        f"It is unclear which two columns of {name} are the sentences "
        f"(line {sample[0].line} has {shown}); choose them with --columns, such as --columns 1,2."
    )


def _stands_out(name: str, row: Row, body: list[Row]) -> bool:
    """Whether `row` is a header whose words we do not know. If that is a toss-up, ask."""
    if not body or any(
        len(c) > 30 or len(c.split()) > 3 or c.endswith(tuple(".!?。！？")) for c in row.cells
    ):
        return False
    ended, scripts = [], set()
    for n, cell in enumerate(row.cells):
        if not (below := [other.cell(n) for other in body if other.cell(n)]):
            continue
        if all(map(str.isdecimal, below)):
            return not cell.isdecimal()
        script, count = Counter(map(main_script, below)).most_common(1)[0]
        if (
            cell
            and count >= 0.9 * len(below)
            and script
            and main_script(cell) not in (script, None)
        ):
            return True
        scripts.add(script)
        ended.append(sum(bool(_ENDED.search(text)) for text in below) >= 0.9 * len(below))
    if all("_" in cell for cell in row.cells if cell):
        return True
    if len(scripts) == 1 and sum(ended) > 1 and len(body) > 2:
        raise CourseError(
            f"{name}, line {row.line}, ({', '.join(map(repr, row.cells))}) could be column names "
            "or a pair; say which with --header yes or --header no."
        )
    return False


def _column(name: str, choice: int | str, names: list[str], count: int) -> int:
    if str(choice).isdecimal() and 1 <= int(choice) <= count:
        return int(choice) - 1
    folded = [text.casefold() for text in names]
    if folded.count(str(choice).strip().casefold()) == 1:
        return folded.index(str(choice).strip().casefold())
    named = f", named {', '.join(map(repr, names))}" if names else ""
    raise CourseError(f"{name} has no column {choice!r}: its columns are 1 to {count}{named}.")


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _spread(rows: list[Row]) -> list[Row]:
    return rows[:: 1 + len(rows) // _SAMPLE]
