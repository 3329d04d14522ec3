"""IDX files to NumPy's `.npy`, a piece at a time, so that memory does not grow with the file."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from course_lib.data.download.fetching import fetch
from course_lib.data.idx.reader import open_idx
from course_lib.errors import CourseError
from course_lib.files import PathLike, as_path, data_folder, remove_leftovers, replacing, writing_to
from course_lib.progress import progress_bar


def convert_idx(
    source: PathLike, out: PathLike, *, dtype: DTypeLike | None = None, scale: bool = False
) -> Path:
    """Write `source` to `out`, which may replace a `.npy` file but nothing else.

    `scale` divides by the largest value of the source's type, so bytes run from 0 to 1. `dtype` is
    by default the source's own, or float32 with `scale`. A value that it cannot hold is refused.
    """
    out = as_path(out)
    with writing_to(out), open_idx(source) as stream:
        wanted = _number_type(dtype or ("float32" if scale else stream.dtype))
        if scale and stream.dtype.kind == "f":
            raise CourseError(f"Only integers can be scaled; {source} holds {stream.dtype.name}.")
        if scale and wanted.kind != "f":
            raise CourseError(f"Scaled values are fractions, which {wanted.name} cannot hold.")
        _require_replaceable(out)
        remove_leftovers(out.parent)
        header = {"descr": wanted.str, "fortran_order": False, "shape": stream.shape}
        bar = progress_bar(out.name, total=stream.size, unit="B")
        with bar, replacing(out) as scratch, scratch.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            for chunk in stream.chunks():
                values = np.frombuffer(chunk, stream.dtype)
                if scale:
                    precision = np.result_type(values.dtype, wanted, np.float32)
                    values = np.divide(values, np.iinfo(values.dtype).max, dtype=precision)
                file.write(_cast(values, wanted, source).data)
                bar.update(len(chunk))
            bar.refresh()  # full, while the disk catches up
    return out


def convert_mnist(folder: PathLike | None = None, *, scale: bool = False) -> list[Path]:
    """Fetch MNIST, and write TrainImg.npy, TrainLabel.npy, TestImg.npy and TestLabel.npy.

    Images are float32 [count, 28, 28], from 0 to 255, or to 1 with `scale`. Labels stay bytes.
    The files go in `folder`, or else the data folder.
    """
    train_images, train_labels, test_images, test_labels = fetch("mnist")
    folder = data_folder() if folder is None else as_path(folder)
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return [
        convert_idx(train_images, folder / "TrainImg.npy", dtype="float32", scale=scale),
        convert_idx(train_labels, folder / "TrainLabel.npy"),
        convert_idx(test_images, folder / "TestImg.npy", dtype="float32", scale=scale),
        convert_idx(test_labels, folder / "TestLabel.npy"),
    ]


def _number_type(name: DTypeLike) -> np.dtype:
    """The integer or float type with this name, in this machine's byte order."""
    with suppress(TypeError, ValueError, SyntaxError):
        dtype = np.dtype(name)
        if dtype.kind in "iuf":
            return dtype.newbyteorder("=")
    raise CourseError(f"{name!r} is not a type of number; try float32, int64 or uint8.")


def _require_replaceable(out: Path) -> None:
    if not out.parent.is_dir():
        raise CourseError(f"There is no folder {out.parent} to write {out.name} in.")
    if out.is_file():
        with out.open("rb") as file:
            if file.read(6) in (b"", np.lib.format.MAGIC_PREFIX):
                return
    if out.exists():
        raise CourseError(f"{out} exists and is not a .npy file; choose another name.")


def _cast(values: np.ndarray, dtype: np.dtype, source: PathLike) -> np.ndarray:
    """Convert to `dtype`. Floats may be rounded, but no value may wrap, truncate or overflow."""
    with np.errstate(all="ignore"):
        cast = values.astype(dtype, copy=False)
    if not np.can_cast(values.dtype, dtype):
        lost = (np.isinf(cast) & ~np.isinf(values)) if dtype.kind == "f" else (cast != values)
        if lost.any():
            raise CourseError(f"{source} holds {values[lost][0]}, which {dtype.name} cannot hold.")
    return cast
