"""Text files to lines and back. Reading never guesses an encoding, and writing is always UTF-8."""

from collections.abc import Iterable

from charset_normalizer.utils import identify_sig_or_bom

from course_lib.arguments import as_list
from course_lib.data.reading.archives import Workbook, read_files, require_text
from course_lib.errors import CourseError
from course_lib.files import PathLike, write_atomically, writing_to

MAX_LINES = 5_000_000  # in a file
MAX_LINE = 1_000_000  # characters


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    """The lines of a text file, plain or in .gz or .zip, without their endings."""
    [(name, raw)] = read_files(path).items()
    return decode_lines(raw, name, encoding)


def decode_lines(raw: bytes | Workbook, name: str, encoding: str | None = None) -> list[str]:
    """The lines in a file's bytes. `name` is what a message calls the file."""
    return cut_lines(decode_text(raw, name, encoding), name)


def decode_text(raw: bytes | Workbook, name: str, encoding: str | None) -> str:
    """The text in a file's bytes. A byte order mark overrules `encoding`, by default UTF-8."""
    raw = require_text(raw, name)
    encoding = encoding or "utf-8"
    marked_encoding, mark = identify_sig_or_bom(raw)
    mark_length = 0
    if marked_encoding and not mark.isascii():  # UTF-7's mark is ordinary text
        encoding = marked_encoding
        mark_length = len(mark.decode(encoding))  # 0 if the codec drops the mark itself
    try:
        text = raw.decode(encoding)[mark_length:]
    except LookupError:
        raise CourseError(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeDecodeError as error:
        before = raw[: error.start].decode(encoding, "replace")
        raise _wrong_encoding(name, before, f"is not {encoding} text") from None
    if "\0" in text:
        raise _wrong_encoding(name, text[: text.index("\0")], "has a NUL character")
    return text.removesuffix("\x1a")  # DOS's end of file


def cut_lines(text: str, name: str) -> list[str]:
    """Not `str.splitlines`, which also breaks at a lone CR or U+2028 and so misaligns a corpus."""
    ending = "\n" if "\n" in text else "\r"
    require_lines(name, text.count(ending))
    lines = text.replace("\r\n", "\n").split(ending)
    longest = max(lines, key=len)
    require_length(name, lines.index(longest) + 1, len(longest))
    return lines[:-1] if lines[-1] == "" else lines


def require_lines(name: str, count: int) -> None:
    if count > MAX_LINES:
        raise CourseError(f"{name} is over the limit of {MAX_LINES:,} lines; use a part of it.")


def require_length(name: str, line: int, characters: int) -> None:
    if characters > MAX_LINE:
        raise CourseError(
            f"{name}, line {line}, is over the limit of {MAX_LINE:,} "
            "characters; break it into sentences or paragraphs."
        )


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    content = encode_lines(as_list(lines))
    with writing_to(path):
        write_atomically(path, content)


def encode_lines(lines: Iterable[str]) -> bytes:
    text = "".join(f"{line}\n" for line in lines)
    # A leading U+FEFF that is content needs a real mark before it, or reading would drop it.
    return text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8")


def _wrong_encoding(name: str, text_before: str, fault: str) -> CourseError:
    line = text_before.count("\n") + 1
    return CourseError(
        f"{name}, line {line}, {fault}; save it as UTF-8, or name its encoding with --encoding, "
        "such as gb18030, cp1252 or utf-16-le."
    )
