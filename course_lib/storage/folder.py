"""A model's folder: where it is, and the settings in its `model.json`. See docs/models.md."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from course_lib.data import read_lines, write_lines
from course_lib.errors import CourseError
from course_lib.files import LOCK, PathLike, as_path, bundled, leftovers
from course_lib.progress import note
from course_lib.storage.arrays import Header, read_header
from course_lib.storage.older_formats import upgrade_settings

FORMAT_VERSION = 2
SETTINGS = "model.json"
WEIGHTS = "weights.safetensors"
CHECKPOINT = "checkpoint.safetensors"
CURVE = "curve.csv"

Settings = dict[str, Any]  # what `model.json` holds


def shipped_models() -> dict[str, Path]:
    """The folders of the models that come with the course, by name."""
    paths = sorted(bundled("data/models").glob(f"*/{SETTINGS}"))
    return {path.parent.name: path.parent for path in paths}


def find_model(name: PathLike) -> Path:
    """The folder `name` if it holds a model, or else the folder of the shipped model `name`."""
    shipped, folder = shipped_models(), as_path(name)
    if (folder / SETTINGS).exists():
        if name in shipped:
            note(f"Using the folder {name} here, and not the model that comes with the course.")
        return folder
    if str(name) not in shipped:
        raise CourseError(
            f"{name} is not a saved model: there is no {folder.absolute() / SETTINGS}, and "
            f"the course comes only with {', '.join(shipped)}."
        )
    return shipped[str(name)]


def require_model_folder(folder: Path) -> None:
    """Refuse a place where saving a model could overwrite something else."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file, not a folder.")
    if (folder / SETTINGS).exists():
        read_settings(folder)  # which refuses another program's file of that name
    elif others := set(folder.glob("*")) - {folder / LOCK, *leftovers(folder)}:
        raise CourseError(
            f"{folder} holds other files, such as {min(others).name}; choose a new or empty folder."
        )


def require_checkpoint(folder: Path) -> None:
    if not (folder / CHECKPOINT).exists():
        raise CourseError(f"--last needs a run's {CHECKPOINT}, and {folder} has none.")


def holds_weights(folder: Path) -> bool:
    """Whether `folder` has a model's weights or a checkpoint."""
    return any(folder.glob("*.safetensors"))


def weights_header(folder: Path) -> Header:
    """The size and the checksum of the weights in `folder`."""
    if (folder / WEIGHTS).exists():
        return read_header(folder / WEIGHTS)
    message = f"{folder / WEIGHTS} is missing"
    if (folder / CHECKPOINT).exists():
        message += f"; the command that trained it restores it from {CHECKPOINT}"
    raise CourseError(f"{message}.")


def read_settings(folder: Path) -> Settings:
    """Read `model.json`, of any format, and return it in the present one."""
    path = folder / SETTINGS
    if not path.is_file():
        raise CourseError(f"{folder} is not a saved model: there is no {path.absolute()}.")
    try:
        settings = json.loads("\n".join(read_lines(path)))
        version = settings["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged, or is not from this course.") from error
    if version not in range(1, FORMAT_VERSION + 1):
        raise CourseError(
            f"{path} has format version {version}, but this release reads 1 to {FORMAT_VERSION}; "
            "update the course."
        )
    with blaming_settings(folder):
        upgrade_settings(settings)
    return settings | {"format_version": FORMAT_VERSION}


def write_settings(folder: Path, settings: Settings) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_lines(folder / SETTINGS, [json.dumps(settings, indent=2)])


@contextmanager
def blaming_settings(folder: Path) -> Iterator[None]:
    """Report a Python error in this block as a fault in the `model.json` of `folder`."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise CourseError(f"{folder / SETTINGS} has a bad or missing entry: {error}.") from error
