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

_MOST_FILES, _MOST_BYTES = 5_000, 2_000_000_000  # in a zip, unpacked
_LITTER = re.compile(r"\.ipynb_checkpoints|__MACOSX|\._.*|\.DS_Store|Thumbs\.db|\.git")
_MOODLE = re.compile(r"(?:^|/)([^/]*?)_(\d+)_(assign(?:submission|feedback)_[a-z]+)(?:[_/]|$)")
_CANVAS = re.compile(r"([^\sA-Z]*?)_(LATE_)?(\d+)_(?:\d+_.+|(text|link)\.html)")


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
def opened(export: Path, skip: list[Path]) -> Iterator[list[File]]:
    """All but what Jupyter, the operating systems and the platform itself add."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        paths = _in_folder(export, skip) if export.is_dir() else _in_zip(export, Path(scratch))
        owners = _owners(sorted(paths))
        if not owners:
            raise CourseError(f"There are no files to mark in {export}.")
        yield [File(name, paths[name], owner) for name, owner in owners.items()]


def _in_folder(folder: Path, skip: list[Path]) -> dict[str, Path]:
    skip = [path.resolve() for path in skip]
    return {
        name: path
        for path in folder.rglob("*")
        if not path.is_dir()
        and not _is_litter(name := path.relative_to(folder).as_posix())
        and not any(map((path.parent.resolve() / path.name).is_relative_to, skip))
    }


def _in_zip(export: Path, scratch: Path) -> dict[str, Path]:
    """Files are unpacked under numbers, so no name in the zip is ever used as a path."""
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
        if any(member.flag_bits & 1 for member in wanted):
            raise CourseError(f"{export} has a password; unpack it yourself, and mark the folder.")
        paths = {}
        for number, (name, member) in enumerate(members.items()):
            paths[name] = scratch / f"{number}{'.ipynb' * ('.ipynb' in name.lower())}"
            if member.file_size <= LARGEST:  # a larger or damaged one gets its row, and a note
                unreadable = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError
                with paths[name].open("wb") as file, suppress(*unreadable):
                    shutil.copyfileobj(archive.open(member), file)
        return paths


def _name(member: zipfile.ZipInfo) -> str:
    """Some programs write UTF-8 without the flag that says so."""
    name = member.filename.replace("\\", "/")
    return name if member.flag_bits & 0x800 else name.encode("cp437").decode(errors="replace")


def _is_litter(name: str) -> bool:
    return any(map(_LITTER.fullmatch, name.split("/")))


def _owners(names: list[str]) -> dict[str, Owner]:
    """Without the platform's own side files: online text, comments and earlier feedback."""
    canvas = {name: _CANVAS.fullmatch(PurePosixPath(name).name) for name in names}
    # An ordinary name such as essay_2026_01_final.ipynb has Canvas' form too.
    people = {(found[1], found[3]) for found in canvas.values() if found}
    is_canvas = 2 * sum(map(bool, canvas.values())) >= len(names)
    is_canvas &= len(people) == len({user for _, user in people})
    owners = {}
    for name in names:
        if found := _MOODLE.search(name):
            if found[3] == "assignsubmission_file":
                owners[name] = Owner("Moodle", found[2], found[1])
        elif is_canvas and (found := canvas[name]):
            if not found[4]:
                owners[name] = Owner("Canvas", found[3], found[1], late=bool(found[2]))
        else:
            owners[name] = Owner()
    return owners
