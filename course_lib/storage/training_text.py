"""What is kept of a run's text: its test split, and a hash of each line that it trained on.

Both lie beside the model's folder, so that the folder can be shared. Even a hash would let someone
confirm a guessed line. The files are named after the data, so a renamed folder still finds them.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from course_lib.arguments import as_list
from course_lib.data import Corpus, write_lines
from course_lib.data.split import Splits, sentence_key, split_lines, split_pairs
from course_lib.errors import CourseError
from course_lib.files import PathLike, bundled
from course_lib.progress import note
from course_lib.storage.arrays import read_arrays, write_arrays
from course_lib.storage.folder import Settings, find_model, read_settings

PRIVATE = ".course_private"
_USUAL_REPEATS = 0.03  # the share of a new running text that may repeat old lines by chance


@dataclass(frozen=True)
class TrainedOn:
    """Hashes of the lines or sources that a model, and any that it started from, trained on."""

    hashes: np.ndarray
    complete: bool  # if not, there is no record of some of that text

    @classmethod
    def load(cls, folder: Path | None, training: Settings) -> "TrainedOn":
        """The record of the model in `folder`. Those of the course's corpora come with it."""
        places = [bundled("data/models")]
        if folder:
            places.append(private_folder(folder))
        for place in places:
            path = place / f"{_key(training)}.trained.safetensors"
            if path.exists():
                arrays, notes = read_arrays(path)
                return cls(arrays["hashes"], notes["complete"])
        return cls(_hashes([]), complete=False)

    def seen(self, rows: Sequence[Any]) -> np.ndarray:
        """For each line or pair, whether it was trained on, whatever its case and punctuation."""
        hashes = _hashes(rows)
        seen = np.isin(hashes, self.hashes) & (hashes != _hashes([""]))
        if all(isinstance(row, str) for row in rows):
            lengths = np.array([len(line) for line in rows])
            if lengths[seen].sum() < _USUAL_REPEATS * lengths.sum():
                seen[:] = False
        return seen

    def unseen(self, rows: Sequence[Any]) -> list[Any]:
        return [row for row, seen in zip(rows, self.seen(rows), strict=True) if not seen]


def private_folder(folder: Path) -> Path:
    return folder.resolve().parent / PRIVATE


def private_test_file(folder: Path, training: Settings, side: str) -> Path:
    return private_folder(folder) / f"{_key(training)}.test.{side}.txt"


def save_training_text(folder: Path, training: Settings, corpus: Corpus) -> None:
    """Write the test split and the record of the training lines beside `folder`."""
    private = private_folder(folder)
    private.mkdir(exist_ok=True)
    write_lines(private / ".gitignore", ["*"])

    sides = ["source", "target"] if corpus.parallel else ["text"]
    for column, side in enumerate(sides):
        lines = [as_list(row)[column] for row in corpus.splits.test]
        write_lines(private_test_file(folder, training, side), lines)
        (folder / f"test.{side}.txt").unlink(missing_ok=True)  # where older releases kept it

    base = TrainedOn(_hashes([]), complete=True)
    if start_from := training["recipe"]["start_from"]:
        base_folder = find_model(Path(start_from))
        base = TrainedOn.load(base_folder, read_settings(base_folder)["training"])
    hashes = np.union1d(base.hashes, _hashes(corpus.splits.train))
    path = private / f"{_key(training)}.trained.safetensors"
    write_arrays(path, {"hashes": hashes}, {"complete": base.complete})


def without_seen(corpus: Corpus, start_from: PathLike) -> Corpus:
    """`corpus`, with nothing in its held-out sets that the model `start_from` trained on.

    The split that this model had itself is kept as it is.
    """
    folder = find_model(Path(start_from))
    training = read_settings(folder)["training"]
    if corpus.fingerprint() == training.get("data_sha256"):
        return corpus

    base, old = TrainedOn.load(folder, training), corpus.splits
    new = Splits(old.train, base.unseen(old.valid), base.unseen(old.test))
    if new == old:
        return corpus
    were_given = {"valid", "test"} & set(corpus.texts or {})
    if not (_has_text(new) or were_given):  # look for new text in the training split too
        rows = [*old.train, *old.valid, *old.test]
        split: Any = split_pairs if corpus.parallel else split_lines
        fresh = split([row for row in base.unseen(rows) if row])
        held_out = {*fresh.valid, *fresh.test}
        new = Splits([row for row in rows if row not in held_out], fresh.valid, fresh.test)
    if not _has_text(new):
        raise CourseError(
            f"{start_from} has trained on nearly all of this text, so too little is left to score "
            "on; add new text, or give some as --valid and --test."
        )
    note(f"Lines that {start_from} trained on are kept out of the validation and test sets.")
    return replace(corpus, splits=new)


def checksum(rows: list[Any]) -> str:
    """The SHA-256 of lines or pairs. White space at their ends does not count."""
    texts = [[text.strip() for text in as_list(row)] for row in rows]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def _has_text(splits: Splits) -> bool:
    return any(splits.valid) and any(splits.test)


def _key(training: Settings) -> str:
    """What names a run's files: its data, and any weights that it started from."""
    return training.get("data_sha256", "")[:12] + training.get("start_sha256", "")[:12]


def _hashes(rows: Sequence[Any]) -> np.ndarray:
    """A 64-bit number for each line, or for each pair's source."""
    keys = (sentence_key(as_list(row)[0]).encode() for row in rows)
    return np.frombuffer(b"".join(hashlib.sha256(key).digest()[:8] for key in keys), "<i8")
