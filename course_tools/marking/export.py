"""A learning platform's export, as a folder or a zip: its files, and whose each one is."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from course_lib.errors import CourseError
from course_tools.marking.submission import LARGEST

_MOST_FILES = 5_000  # in a zip
_MOST_BYTES = 2_000_000_000  # in a zip, unpacked
_ENCRYPTED = 0x1  # flags of a file in a zip
_UTF8_NAME = 0x800
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_LITTER = re.compile(r"\.ipynb_checkpoints|__MACOSX|\._.*|\.DS_Store|Thumbs\.db|\.git")
_MOODLE = re.compile(
    r"(?:^|/)(?P<name>[^/]*?)_(?P<id>\d+)_(?P<kind>assign(?:submission|feedback)_[a-z]+)(?:[_/]|$)"
)
_CANVAS = re.compile(
    r"(?P<name>[^\sA-Z]*?)_(?P<late>LATE_)?(?P<id>\d+)_(?:\d+_.+|(?P<online>text|link)\.html)"
)


class Owner(NamedTuple):
    platform: str = ""  # "Moodle" or "Canvas"
    id: str = ""
    name: str = ""  # as the platform writes it
    late: bool = False


class File(NamedTuple):
    name: str  # its path in the export
    path: Path  # where it can be read
    owner: Owner


@contextmanager
def open_export(export: Path, skip: list[Path]) -> Iterator[list[File]]:
    """Yield the students' files, but none at or below the paths in `skip`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        paths = _in_folder(export, skip) if export.is_dir() else _in_zip(export, Path(scratch))
        owners = _owners(sorted(paths))
        if not owners:
            raise CourseError(f"There are no files to mark in {export}.")
        yield [File(name, paths[name], owner) for name, owner in owners.items()]


def _in_folder(folder: Path, skip: list[Path]) -> dict[str, Path]:
    skip = [path.resolve() for path in skip]
    paths = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        place = path.parent.resolve() / path.name  # a link counts where it lies
        if not (path.is_dir() or _is_litter(name) or any(place.is_relative_to(s) for s in skip)):
            paths[name] = path
    return paths


def _in_zip(export: Path, scratch: Path) -> dict[str, Path]:
    """Unpack the files under numbers, so that no name in the zip is ever used as a path."""
    try:
        archive = zipfile.ZipFile(export)
    except (OSError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise CourseError(f"{export} is not a folder, nor a whole zip file.") from None
    with archive:
        members = {_name(m): m for m in archive.infolist() if not _name(m).endswith("/")}
        members = {name: member for name, member in members.items() if not _is_litter(name)}
        wanted = [member for member in members.values() if member.file_size <= LARGEST]
        if len(members) > _MOST_FILES or sum(member.file_size for member in wanted) > _MOST_BYTES:
            raise CourseError(
                f"{export} is over the limit of {_MOST_FILES:,} files or 2 GB; "
                "unpack it yourself, and mark the folder."
            )
        if any(member.flag_bits & _ENCRYPTED for member in wanted):
            raise CourseError(f"{export} has a password; unpack it yourself, and mark the folder.")
        paths = {}
        for number, (name, member) in enumerate(members.items()):
            suffix = ".ipynb" if ".ipynb" in name.lower() else ""
            paths[name] = scratch / f"{number}{suffix}"
            if member.file_size <= LARGEST:  # a larger or damaged one gets its row, and a note
                with paths[name].open("wb") as file, suppress(*_UNREADABLE):
                    shutil.copyfileobj(archive.open(member), file)
        return paths


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    if member.flag_bits & _UTF8_NAME:
        return name
    return name.encode("cp437").decode(errors="replace")  # some programs write UTF-8 unflagged


def _is_litter(name: str) -> bool:
    """Whether Jupyter, git or an operating system added the file."""
    return any(_LITTER.fullmatch(part) for part in name.split("/"))


def _owners(names: list[str]) -> dict[str, Owner]:
    """Whose each file is. A platform's online text, comments and earlier feedback are left out."""
    is_canvas = _is_from_canvas(names)
    owners = {}
    for name in names:
        if found := _MOODLE.search(name):
            if found["kind"] == "assignsubmission_file":
                owners[name] = Owner("Moodle", found["id"], found["name"])
        elif is_canvas and (found := _CANVAS.fullmatch(PurePosixPath(name).name)):
            if not found["online"]:
                owners[name] = Owner("Canvas", found["id"], found["name"], bool(found["late"]))
        else:
            owners[name] = Owner()
    return owners


def _is_from_canvas(names: list[str]) -> bool:
    """Whether half of the names have Canvas' form, with one person for each id.

    One name cannot tell, since an ordinary one such as essay_2026_01_final.ipynb has that form.
    """
    matches = [_CANVAS.fullmatch(PurePosixPath(name).name) for name in names]
    people = [(found["name"], found["id"]) for found in matches if found]
    ids = {student_id for _, student_id in people}
    return len(people) >= len(names) / 2 and len(set(people)) == len(ids)
