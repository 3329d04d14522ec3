"""The lines of a running text, for a language model."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from course_lib.data.reading.archives import Workbook, read_files, require_size
from course_lib.data.reading.chats import read_chat
from course_lib.data.reading.markup import is_subtitles, lines_without_tags, subtitle_lines
from course_lib.data.reading.records import Records, is_json, json_records, parquet_records
from course_lib.data.reading.text import BROKEN, Text
from course_lib.data.reading.textfile import cut_lines, decode_text, require_lines
from course_lib.errors import CourseError
from course_lib.files import PathLike, as_path

Lines = list[tuple[int, str]]  # each with its number in the file

_GUTENBERG = re.compile(r"\*\*\* ?(START|END) OF .*GUTENBERG", re.IGNORECASE)
_NOT_THE_TEXT = re.compile(
    r"\..*|(readme|licen[cs]e)(\..*)?|desktop\.ini|thumbs\.db", re.IGNORECASE
)


def read_plain(
    paths: Sequence[PathLike],
    encoding: str | None = None,
    trim_gutenberg: bool = True,
    **pair_options: object,
) -> Text:
    """Read files, or folders of them, in the order of their names, with a blank line between.

    Each is read from its first line of text to its last. `trim_gutenberg` drops the header and the
    licence of a book from Project Gutenberg. The options of `read_pairs` are refused if set.
    """
    for option, value in pair_options.items():
        if value or (option == "header" and value is False):
            raise CourseError(f"--{option.replace('_', '-')} is for pairs, not a language model.")

    text = Text(", ".join(map(str, paths[:3])) + (", ..." if len(paths) > 3 else ""))
    files = sorted((file for path in paths for file in _files_at(path)), key=_by_name)
    if len(files) > 1:
        text.notes.append(
            f"{len(files):,} files are read as one text, from {files[0]} to {files[-1]}, and their "
            "lines are counted as one file's."
        )
    size = 0
    for path in files:
        [(name, raw)] = read_files(path).items()
        size += len(raw)
        require_size(text.name, size)
        lines = _file_lines(text, name, raw, encoding)
        if trim_gutenberg and any(_GUTENBERG.match(line) for _, line in lines):
            lines = _inside_gutenberg_books(lines)
            text.notes.append(
                "Only the text between Project Gutenberg's START and END lines is used, without "
                "its header and licence."
            )
        _append(text, lines)
    if not text.examples:
        raise CourseError(f"There is no text in {text.name}.")
    text.notes = list(dict.fromkeys(text.notes))
    return text


def without_blank_lines(text: Text) -> Text:
    """The text as a model of words reads it, with a note of what that leaves out."""
    kept = [n for n, line in enumerate(text.examples) if line.strip()]
    notes = list(text.notes)
    if len(kept) < len(text.examples):
        notes.append(
            f"Blank lines are skipped: {text.blank_lines:,} in all. Published counts of tokens and "
            "perplexities, such as WikiText's, include an <eos> for each."
        )
    examples, lines = [text.examples[n] for n in kept], [text.lines[n] for n in kept]
    return replace(text, examples=examples, lines=lines, notes=notes)


def _files_at(path: PathLike) -> list[PathLike]:
    """`path` itself, or the files in that folder and below it."""
    folder = as_path(path)
    if not folder.is_dir():
        return [path]
    return [
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(map(_NOT_THE_TEXT.fullmatch, file.relative_to(folder).parts))
    ]


def _by_name(path: PathLike) -> tuple[str, str]:
    """A key that sorts as a file manager does, with chapter 2 before chapter 10."""
    name = Path(path).as_posix()
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold()), name


def _file_lines(text: Text, name: str, raw: bytes | Workbook, encoding: str | None) -> Lines:
    """The text in one file, whatever its format. Notes and drops go to `text`."""
    if (records := parquet_records(name, raw)) is not None:
        return _record_lines(text, name, records)
    content = decode_text(raw, name, encoding)
    if is_json(name, content):
        return _record_lines(text, name, json_records(name, content, text.notes))
    if is_subtitles(content):
        text.notes.append("Only the words of the subtitles are used, each subtitle as a line.")
        return list(subtitle_lines(name, content))
    return list(enumerate(lines_without_tags(name, content, text.notes), 1))


def _record_lines(text: Text, name: str, records: Records) -> Lines:
    """The lines of each record's text. A blank line follows a text of several lines."""
    lines: Lines = []
    for number, record in records:
        document = _document(record)
        if document is None or BROKEN.search(document):
            text.dropped.setdefault("its text is missing or broken", []).append(number)
            continue
        parts = cut_lines(document, name) or [""]
        lines += [(number, part) for part in parts]
        if len(parts) > 1:
            lines.append((number, ""))
    if records and not lines:
        raise CourseError(
            f'{name} holds JSON or Parquet records, but none has a "text", a chat, or an '
            "instruction and its output."
        )
    text.notes.append("Only the text of each record is used, without keys or roles.")
    return lines


def _document(record: object) -> str | None:
    """A chat's messages, or the value of "text", or of a record's only key."""
    if messages := read_chat(record):
        return "\n".join(message.content for message in messages)
    if isinstance(record, dict):
        values = list(record.values())
        if len(values) == 1 and isinstance(values[0], str):
            return values[0]
        record = record.get("text", record.get("content"))
    if isinstance(record, list) and all(isinstance(line, str) for line in record):
        return "\n".join(record)
    return record if isinstance(record, str) else None


def _append(text: Text, lines: Lines) -> None:
    """Add a file's lines to `text`, without the blank ones at its ends."""
    filled = [n for n, (_, line) in enumerate(lines) if line.strip()]
    text.blank_lines += len(lines) - len(filled)
    if not filled:
        return
    lines = lines[filled[0] : filled[-1] + 1]
    last_number = 0
    if text.examples:
        last_number = text.lines[-1]
        lines.insert(0, (0, ""))
        text.blank_lines += 1
    text.lines += [last_number + number for number, _ in lines]
    text.examples += [line for _, line in lines]
    require_lines(text.name, len(text.examples))


def _inside_gutenberg_books(lines: Lines) -> Lines:
    """Those of the lines that lie between a START line and an END line."""
    marks = [match[1].upper() for _, line in lines if (match := _GUTENBERG.match(line))]
    inside = marks[0] == "END"  # someone has already removed the header
    kept = []
    for number, line in lines:
        if match := _GUTENBERG.match(line):
            inside = match[1].upper() == "START"
        elif inside:
            kept.append((number, line))
    return kept
