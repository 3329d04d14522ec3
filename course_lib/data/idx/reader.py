"""The IDX format of MNIST. Compression, type and shape come from the bytes, never the name.

Two zero bytes, a type byte, the number of axes, a 32-bit size for each axis, then the values in
row-major order. Everything is big-endian.
"""

import gzip
import io
import math
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from course_lib.data.missing import unreadable
from course_lib.errors import CourseError
from course_lib.files import GZIP, PathLike, as_path

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_CHUNK = 1 << 18  # bytes: a multiple of every type's size, and small enough to stay in cache
_MOST_AXES = 64  # NumPy's limit
_MOST_SURPLUS = 1 << 26  # bytes that are unpacked past the promised end, only to be counted


class IdxFile(NDArrayOperatorsMixin):
    """An IDX file, with a NumPy array's indexing and operators. Results are native-order copies.

    A plain file is mapped, so only what is asked for is read. Gzip cannot skip ahead, so a
    gzipped file is unpacked into memory when it is opened.
    """

    def __init__(self, path: PathLike) -> None:
        path = as_path(path)
        with open_idx(path) as stream:
            self.shape = stream.shape
            self.dtype = stream.dtype.newbyteorder("=")
            if stream.packed or not stream.size:
                values = bytearray()  # it grows with what is there, not with what is promised
                for chunk in stream.chunks():
                    values += chunk
                self._array = np.frombuffer(values, stream.dtype).reshape(self.shape)
            else:
                self._array = np.memmap(path, stream.dtype, "r", stream.offset, self.shape)

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        return np.array(self._array[index], self.dtype)[()]  # [()] makes one value a scalar

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._array, dtype or self.dtype)

    def read(self) -> np.ndarray:
        """The whole file as one array."""
        return np.asarray(self)


class IdxStream:
    """An open IDX file with its header checked. `size` bytes of values begin at `offset`."""

    def __init__(self, file: io.BufferedIOBase, name: str) -> None:
        self._file, self._name = file, name
        self.packed = isinstance(file, gzip.GzipFile)
        magic = file.read(4)
        if not magic:
            raise CourseError(f"{name} is not an IDX file: it is empty.")
        if len(magic) < 4 or magic[:2] != b"\0\0":
            found = f"it begins {magic.hex(' ')}, not 00 00, a type and a count"
            raise CourseError(f"{name} is not an IDX file: {found}.")
        type_code, axes = magic[2:]
        if type_code not in _TYPES:
            known = ", ".join(f"{code:02x}" for code in _TYPES)
            raise CourseError(f"{name} has the type byte {type_code:02x}; IDX knows only {known}.")
        if not 1 <= axes <= _MOST_AXES:
            raise CourseError(f"{name} claims {axes} axes; it can have 1 to {_MOST_AXES}.")
        self.offset = 4 + 4 * axes
        sizes = file.read(4 * axes)
        if len(sizes) < 4 * axes:
            raise CourseError(
                f"{name} is cut short: it has {4 + len(sizes)} of its {self.offset} header bytes."
            )
        self.shape: tuple[int, ...] = struct.unpack(f">{axes}I", sizes)
        self.dtype = np.dtype(_TYPES[type_code])
        self.size = math.prod(self.shape) * self.dtype.itemsize
        if not self.packed:
            self._require_size(os.fstat(file.fileno()).st_size - self.offset)
        if self.size == 0 and math.prod(length for length in self.shape if length) >= 2**60:
            raise CourseError(f"{name} claims the shape {self.shape}, which no array can have.")

    def chunks(self) -> Iterator[bytes]:
        """The values, a piece at a time. A gzipped file's true size shows only at its end."""
        found = 0
        while chunk := self._file.read(_CHUNK):
            found += len(chunk)
            if found > self.size + _MOST_SURPLUS:
                self._require_size(found, "at least ")
            # Hold back a piece that is cut short or goes past the end: the check below fails.
            if found == self.size or (found < self.size and len(chunk) == _CHUNK):
                yield chunk
        self._require_size(found)

    def _require_size(self, found: int, qualifier: str = "") -> None:
        if found != self.size:
            fault = "is cut short" if found < self.size else "is too long"
            raise CourseError(
                f"{self._name} {fault}, or its header is wrong: that promises {self.size:,} bytes "
                f"({' x '.join(map(str, self.shape))} of {self.dtype.name}), "
                f"but there are {qualifier}{found:,}."
            )


@contextmanager
def open_idx(path: PathLike) -> Iterator[IdxStream]:
    """Open an IDX file, plain or gzipped, and read its header."""
    try:
        file = as_path(path).open("rb")
    except OSError as error:
        raise unreadable(path, error) from error
    with file:
        try:
            content: io.BufferedReader | gzip.GzipFile = file
            while content.peek(2)[:2] == GZIP:  # a browser may have gzipped it a second time
                content = gzip.GzipFile(fileobj=content, mode="rb")
            yield IdxStream(content, str(path))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise CourseError(f"{path} is a cut or damaged gzip file ({error}).") from error
