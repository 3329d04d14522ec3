"""The bytes of a user's file, plain or in .gz or .zip, within limits. Nothing is ever extracted."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from course_lib.data.missing import unreadable
from course_lib.errors import CourseError
from course_lib.files import GZIP, PathLike, as_path

MAX_BYTES = 500_000_000  # in one file, unpacked
MAX_EXPANSION = 200  # real text unpacks to 3 to 10 times its packed size
_ANY_EXPANSION = 50_000_000  # bytes: below this, the expansion does not matter

PARQUET = b"PAR1\x15"  # how such a file begins
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")  # how a zip archive begins, and an empty one
_DAMAGE = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype", "Index/Document.iwa"}  # Word, ODF, Apple
_WORKBOOK = "a workbook or document; save it as plain text, or pairs as .xlsx or CSV UTF-8"
_NOT_TEXT = {  # how a file begins, and what it then is
    rb"\xd0\xcf\x11\xe0": _WORKBOOK,
    rb"BZh[1-9]1AY&SY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar(\0| +\0)": (
        "a kind of archive that is not read here; unpack it first"
    ),
    rb"\x1f\x8b|PK\x03\x04": "an archive inside an archive; unpack the outer one first",
    rb"%PDF-": "a PDF; save it as plain text",
    PARQUET: "Parquet, which is not read as lines; give one such file alone",
    rb"(?i:\s*<(!doctype html|html)[^>]*>\s*<)": "a web page; save it as plain text",
}
# What manythings.org, OPUS and macOS pack beside the text.
_EXTRAS = re.compile(
    r"(^|/)(__MACOSX/|\.[^/]*$|(_about|readme|licen[cs]e|info|citation)(\.[^/]*)?$)"
    r"|\.(ids|xml|scores|md|pdf|html)$",
    re.IGNORECASE,
)


class Workbook(NamedTuple):
    raw: bytes  # of an .xlsx file
    sheet: str | None  # the one that the user named


def read_files(path: PathLike, most: int = 1) -> Mapping[str, bytes | Workbook]:
    """The unpacked content at `path`, by name: one file, or up to `most` from a zip archive.

    The first bytes, not the name, show what is packed. `corpus.zip/name` picks one member, and
    `corpus.xlsx/name` one sheet.
    """
    whole_path = as_path(path)
    on_disk, member = whole_path, None
    for parent in whole_path.parents:
        if parent.is_file():
            on_disk, member = parent, whole_path.relative_to(parent).as_posix()
    try:
        with on_disk.open("rb") as file:
            start = file.peek(4)
            if start.startswith(_ZIP):
                archive = zipfile.ZipFile(file)
                if "xl/workbook.xml" not in archive.namelist():
                    return _read_members(archive, on_disk, member, most)
                size = sum(_unpacked_size(str(on_disk), info) for info in archive.infolist())
                require_size(str(on_disk), size, on_disk.stat().st_size)
                return {str(path): Workbook(on_disk.read_bytes(), member)}
            if member:
                raise CourseError(
                    f"Cannot read {path}: {on_disk} is not a folder or a zip archive."
                )
            require_size(str(path), on_disk.stat().st_size)
            if start.startswith(GZIP):
                return {str(path): _read(gzip.open(file), str(path), packed_file=file)}
            return {str(path): _read(file, str(path))}
    except (*_DAMAGE, ValueError) as error:
        raise CourseError(f"{path} is a cut or damaged archive ({error}).") from error
    except OSError as error:
        raise unreadable(path, error) from error


def require_text(raw: bytes | Workbook, name: str) -> bytes:
    """Return `raw`, unless it begins like a known kind of file that is not plain text."""
    if isinstance(raw, Workbook):
        raise CourseError(f"{name} is a workbook, which is read only as one table of pairs.")
    for pattern, kind in _NOT_TEXT.items():
        if re.match(pattern, raw[:1000], re.DOTALL):
            raise CourseError(f"{name} is {kind}.")
    return raw


def _read_members(
    archive: zipfile.ZipFile, path: Path, member: str | None, most: int
) -> dict[str, bytes]:
    """Read `member`, or else all the archive's text files, of which there may be up to `most`."""
    files = {info.filename: info for info in archive.infolist() if not info.is_dir()}
    if _DOCUMENT_PARTS & files.keys():
        raise CourseError(f"{path} is {_WORKBOOK}.")
    texts = sorted(name for name in files if not _EXTRAS.search(name))
    texts.sort(key=_is_moses_source, reverse=True)
    if member in files:
        chosen = [member]
    elif not texts:
        raise CourseError(f"There is no text file in {path}.")
    elif member is None and len(texts) <= most:
        chosen = texts
    else:
        listed = ", ".join(map(repr, texts[:6])) + (", ..." if len(texts) > 6 else "")
        raise CourseError(f"{path} holds {listed}; choose by writing {path}/NAME for each file.")

    contents = {}
    for filename in chosen:
        info, name = files[filename], f"{path}/{filename}"
        require_size(name, _unpacked_size(name, info), info.compress_size)
        with archive.open(info) as file:
            contents[name] = _read(file, name)
    return contents


def _unpacked_size(name: str, info: zipfile.ZipInfo) -> int:
    """The size at which zipfile will stop reading this member."""
    if info.flag_bits & 1:
        raise CourseError(f"{name} is encrypted; unpack it first.")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot stop other methods part way through a bomb.
        raise CourseError(f"{name} is packed by an unusual method; unpack it first.")
    return info.file_size


def _is_moses_source(name: str) -> bool:
    """Of `Corpus.en-de.en` and `Corpus.en-de.de`, the source is the language named first."""
    suffixes = PurePosixPath(name).suffixes
    return len(suffixes) > 1 and suffixes[-2].startswith(f"{suffixes[-1]}-")


def _read(
    file: IO[bytes] | gzip.GzipFile, name: str, packed_file: IO[bytes] | None = None
) -> bytes:
    """Read in pieces, and stop at a limit. `packed_file` is the file that gzip is reading from."""
    content = io.BytesIO()
    while chunk := file.read(1 << 20):
        content.write(chunk)
        require_size(name, content.tell(), packed_file.tell() if packed_file else 0)
    return content.getvalue()


def require_size(name: str, size: int, packed: int = 0) -> None:
    if packed and size > max(_ANY_EXPANSION, MAX_EXPANSION * packed):
        raise CourseError(
            f"{name} unpacks to over {MAX_EXPANSION} times its size, which real text does not; "
            "if you trust it, unpack it yourself."
        )
    if size > MAX_BYTES:
        raise CourseError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB; use a part of it.")
