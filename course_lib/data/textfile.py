"""The only place that opens users' text. Reading never guesses; writing is always UTF-8."""

import codecs
import re
from collections.abc import Iterable

from course_lib.data.archives import read_files, require_text
from course_lib.errors import CourseError
from course_lib.files import PathLike, write_atomically
from course_lib.progress import note

MAX_LINES, MAX_LINE = 5_000_000, 1_000_000  # lines in a file, and characters in a line

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
    "\ufeff".encode("gb18030"): "gb18030",
}
_USUAL_ENCODINGS = ("gb18030", "big5", "cp932", "cp949", "cp1252", "cp1251", "utf-16-le")


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    """The lines of a text file, plain or in .gz or .zip, without their endings.

    A byte order mark overrules `encoding`.
    """
    ((name, raw),) = read_files(path).items()
    return decode_lines(raw, name, encoding)


def decode_lines(raw: bytes, name: str, encoding: str | None = None) -> list[str]:
    """`read_lines` for bytes already in hand; `name` says where they came from."""
    require_text(raw, name)
    for mark, marked in _MARKS.items():
        if raw.startswith(mark):
            raw, encoding = raw[len(mark) :], marked
            break
    else:
        if (
            encoding
            and not raw.isascii()
            and _fits(raw, "utf-8")
            and not re.match("(?i)utf.?8", encoding)
        ):
            note(f"Warning: {name} is read as {encoding}, as asked, but it looks like UTF-8.")
    text = _decode(raw, name, encoding or "utf-8").removesuffix("\x1a")  # DOS's end of file
    # Not str.splitlines: it also breaks at a lone CR or U+2028, which would misalign a corpus.
    ending = "\n" if "\n" in text else "\r"
    if text.count(ending) > MAX_LINES:
        raise CourseError(f"{name} is over the limit of {MAX_LINES:,} lines; use a part of it.")
    lines = text.replace("\r\n", "\n").split(ending)
    if len(longest := max(lines, key=len)) > MAX_LINE:
        raise CourseError(
            f"{name}, line {lines.index(longest) + 1}, is over the limit of {MAX_LINE:,} "
            "characters; break it into sentences or paragraphs."
        )
    return lines[:-1] if lines[-1] == "" else lines


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    write_atomically(path, encode_lines(lines))


def encode_lines(lines: Iterable[str]) -> bytes:
    text = "".join(f"{line}\n" for line in lines)
    # A leading U+FEFF that is content needs a real mark before it, or reading would drop it.
    return text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8")


def _decode(raw: bytes, name: str, encoding: str) -> str:
    try:
        text = raw.decode(encoding)
    except LookupError:
        raise CourseError(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeDecodeError as error:
        good, fault = raw[: error.start].decode(encoding, "replace"), f"is not {encoding} text"
    else:
        if "\0" not in text:
            return text
        good, fault = text[: text.index("\0")], "has a NUL character"
    line = good.count("\n") + 1
    # Many encodings accept any bytes, so only a reader of the language can tell which is right.
    readings = [
        f"{other} ({_first_unusual(raw.decode(other))!r})"
        for other in _USUAL_ENCODINGS
        if _fits(raw, other)
    ]
    flag = (
        f", or give the one that reads rightly of --encoding {', '.join(readings)}"
        if readings
        else ""
    )
    raise CourseError(f"{name}, line {line}, {fault}; save it as plain UTF-8{flag}.")


def _first_unusual(text: str) -> str:
    start = found.start() if (found := re.search("[^\0-\x7f]", text)) else 0
    return text[max(start - 3, 0) : start + 7]


def _fits(raw: bytes, encoding: str) -> bool:
    if "16" in encoding and b"\n" in raw and b"\n\0" not in raw:  # nearly any bytes are UTF-16
        return False
    try:
        return "\0" not in raw.decode(encoding)
    except UnicodeDecodeError:
        return False
