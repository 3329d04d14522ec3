"""Where a table's pairs begin: past any title, and past the row that names the columns."""

import re
from collections import Counter
from collections.abc import Sequence

from course_lib.data.reading.table import MOST_TITLE_ROWS, Row, filled_cells, sample_rows
from course_lib.data.writing_systems import main_script
from course_lib.errors import CourseError

# The words that people use in the names of columns.
SOURCE = "source|src|original|input|原文|源语言|源文"
TARGET = "target|tgt|trg|translation|translated|output|译文|翻译|目标语言"
LANGUAGE = (
    "english|chinese|mandarin|cantonese|german|french|spanish|italian|portuguese|dutch|russian"
    "|japanese|korean|arabic|hindi|turkish|polish|swedish|czech|greek|thai|vietnamese|ukrainian"
    "|deutsch|englisch|chinesisch|français|anglais|allemand|chinois|español|inglés|italiano"
    "|英文|英语|英語|中文|汉语|漢語|德语|法语|日语|日本語|한국어|русский|английский"
    "|en|eng|zh|zho|cmn|cn|de|deu|ger|fr|fra|es|spa|it|ita|pt|por|nl|ru|rus|ja|jp|jpn|ko|kor|ar"
)
REMARK = "id|index|attribution|credit|licen[cs]e|notes?|comments?|tags?|pinyin|编号|序号|备注"
_GENERAL = (
    "text|sentences?|phrase|lang|language|col|column|field|question|answer|front|back"
    "|simplified|traditional|satz|übersetzung|句子"
)
_NAME = re.compile(rf"({SOURCE}|{TARGET}|{LANGUAGE}|{REMARK}|{_GENERAL})\d{{0,2}}", re.IGNORECASE)
# Six letters or more, since "it" or "de" is as likely to be a word of a sentence.
_LONG_NAME = re.compile(rf"(?=.{{6}})({SOURCE}|{TARGET}|{LANGUAGE})", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"”“」»)]?$")
_COMMENT = re.compile(r"#( |[\w ]+:)")  # also Anki's #separator:tab


def words_in_name(cell: str) -> list[str]:
    """The words of a name such as `source_text` or `sourceText`. `en-US` gives only `en`."""
    cell = re.sub(r"^([a-z]{2,3})[-_]([A-Z]{2}|[A-Z][a-z]{3})$", r"\1", cell)
    cell = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell)
    return re.findall(r"[^\W_]+", cell)


def names_columns(cells: Sequence[str]) -> bool:
    """Whether two cells or more are made of words that people use for columns."""
    if [cell for cell in cells if cell] == ["0", "1"]:  # pandas' own names
        return True
    return sum(map(_is_column_name, cells)) >= 2


def find_start(name: str, rows: list[Row], header: bool | None) -> tuple[int, Row | None]:
    """Return the index of the first row of pairs, and the row of column names if there is one.

    `header` is the user's word on whether there is such a row, or None.
    """
    top = rows[: MOST_TITLE_ROWS + 1]
    after_gaps = [n for n in range(1, len(top)) if top[n].gap]
    start = _count_titles(rows)
    first_sentences = next((n for n in range(start, len(top)) if _has_sentences(top[n])), len(top))

    # Look above the first sentences for a header whose words are known.
    for n, row in enumerate(top[:first_sentences]):
        below = rows[n + 1].cells if n + 1 < len(rows) else []
        # Language codes, such as "eng" and "cmn", look like names but recur on every row.
        recurs = any(cell and cell == under for cell, under in zip(row.cells, below, strict=False))
        if header is False or recurs or not names_columns(row.cells):
            continue
        # In a list of words, "English, Englisch" is a pair, unless its place sets it off.
        above_sentences = n + 1 == first_sentences and first_sentences < len(top)
        after_last_gap = bool(after_gaps) and n == after_gaps[-1]
        if header or n <= start or above_sentences or after_last_gap:
            has_two_rows = n + 2 == first_sentences and n + 2 < len(rows) and names_columns(below)
            last = n + 1 if has_two_rows else n
            return last + 1, rows[last]
        if n == start + 1:
            raise _header_or_pair(name, row)

    if after_gaps == [first_sentences] and first_sentences <= 3:  # a title, and then a gap
        start = first_sentences
    if header is None:
        header = _differs_from_body(name, rows[start], sample_rows(rows[start + 1 :]))
    if header:
        return start + 1, rows[start]
    # With no header, a row of one cell may be a pair that lost a side. Only a gap shows a title.
    comments = next((n for n, row in enumerate(top) if not _COMMENT.match(row.cells[0])), 0)
    titles = max((n for n in after_gaps if n <= start), default=0)
    return max(comments, titles), None


def has_footer(rows: list[Row]) -> bool:
    """Whether the last row is set off by a gap, and unlike the one before it has no sentences."""
    if len(rows) < 3:
        return False
    before, last = rows[-2:]
    set_off = last.gap > before.gap
    return set_off and _has_sentences(before) and not any(map(_ends_a_sentence, last.cells))


def header_note(row: Row) -> str:
    names = ", ".join(repr(cell[:30]) for cell in row.cells[:6] if cell)
    return f"Line {row.line} was read as column names ({names}); --header no makes it a pair."


def _is_column_name(cell: str) -> bool:
    if _ends_a_sentence(cell):
        return False
    words = words_in_name(cell)
    if len(words) <= 5 and any(map(_LONG_NAME.fullmatch, words)):
        return True
    unknown = [word for word in words if not _NAME.fullmatch(word)]
    only_labels = all(word.isdigit() or word in "AB" for word in unknown)  # "Text 2", "Column B"
    return only_labels and len(unknown) < len(words)


def _count_titles(rows: list[Row]) -> int:
    """How many rows at the top are narrower than the table, labels like "Date:", or comments."""
    widths = Counter(row.filled for row in sample_rows(rows) if row.filled > 1)
    width = widths.most_common(1)[0][0] if widths else 2
    for n, row in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        is_narrow = row.filled < max(2, width - 1)
        is_label = row.cells[0].endswith(":") and not any(map(_ends_a_sentence, row.cells))
        if not (is_narrow or is_label or _COMMENT.match(row.cells[0])):
            return n
    return 0


def _differs_from_body(name: str, row: Row, body: list[Row]) -> bool:
    """Whether `row` is a header whose words are not known. If that is unclear, ask the user."""
    for cell in row.cells:
        if len(cell) > 30 or len(cell.split()) > 3 or _ends_a_sentence(cell):
            return False
    sentence_columns = 0
    scripts = set()
    for column, cell in enumerate(row.cells):
        below = filled_cells(body, column)
        if not below:
            continue
        if all(map(str.isdecimal, below)):
            return not cell.isdecimal()
        [(script, count)] = Counter(map(main_script, below)).most_common(1)
        if script and count >= 0.9 * len(below) and main_script(cell) not in (script, None):
            return True  # such as a Latin name above Chinese sentences
        scripts.add(script)
        if sum(map(_ends_a_sentence, below)) >= 0.9 * len(below):
            sentence_columns += 1
    if body and all("_" in cell for cell in row.cells if cell):
        return True
    has_evidence = len(body) > 2 or any(map(_LONG_NAME.fullmatch, row.cells))
    if len(scripts) == 1 and sentence_columns >= 2 and has_evidence:
        raise _header_or_pair(name, row)
    return False


def _header_or_pair(name: str, row: Row) -> CourseError:
    return CourseError(
        f"{name}, line {row.line}, ({', '.join(map(repr, row.cells))}) could be column names "
        "or a pair; say which with --header yes or --header no."
    )


def _has_sentences(row: Row) -> bool:
    return sum(map(_ends_a_sentence, row.cells)) >= 2


def _ends_a_sentence(cell: str) -> bool:
    return bool(_SENTENCE_END.search(cell))
