"""From what a caller gives as ids to int32 arrays. Anything that is not an id is refused."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib.errors import CourseError

Sentences = Iterable[Sequence[int]]
LARGEST_ID = 2**31 - 1


def as_ids(sequence: ArrayLike) -> NDArray[np.int32]:
    """A list, an array or a tensor of ids, as a new array [time]."""
    ids = np.asarray(sequence)
    if ids.dtype.kind in "US":
        raise CourseError("Ids are integers, but this is text. `Codec.encode` turns text into ids.")
    if ids.ndim != 1:
        raise CourseError(
            f"Expected a sequence of ids, but got something of shape {ids.shape}. "
            "Give `SentenceBatches` a list of sentences, and any labels as `labels=`."
        )
    if ids.size and (ids.dtype.kind not in "iu" or ids.min() < 0 or ids.max() > LARGEST_ID):
        found = f"{ids.min()} to {ids.max()}" if ids.dtype.kind in "iu" else ids.dtype
        raise CourseError(f"Ids are integers from 0 to {LARGEST_ID}, but these are {found}.")
    return ids.astype(np.int32)


def join(sentences: Sentences) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The ids of all `sentences` end to end, and the length of each sentence."""
    ids, ends = array("i"), array("q", [0])
    for sentence in sentences:
        try:
            ids.fromlist(sentence)  # type: ignore[arg-type]
        except (TypeError, OverflowError):  # an array, a tensor, or a mistake for `as_ids` to name
            ids.frombytes(as_ids(sentence).tobytes())
        ends.append(len(ids))
    return as_ids(ids), np.diff(ends)


def pad(sentences: Sentences) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Int32 ids padded with 0, and a float32 mask that is 1 on real tokens; both [batch, time]."""
    tokens, lengths = join(sentences)
    real = np.arange(lengths.max(initial=0)) < lengths[:, None]
    ids = np.zeros(real.shape, np.int32)
    ids[real] = tokens
    return ids, real.astype(np.float32)
