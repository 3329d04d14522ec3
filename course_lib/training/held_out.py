"""The text that a saved model is scored on: its own test split, or files that the user gives."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from course_lib.data import Corpus, read_lines, write_lines
from course_lib.data.corpus import OWN_FILES
from course_lib.data.examples import read_examples
from course_lib.data.vocabulary import UNK
from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.models import TextModel
from course_lib.planning.signs import drops
from course_lib.progress import note


def save_test_set(model: TextModel, folder: Path, rows: list[Any]) -> None:
    sides = zip(*rows, strict=True) if len(model.codecs) == 2 else [rows]
    for path, lines in zip(_test_files(model, folder), sides, strict=True):
        write_lines(path, lines)


def saved_test_set(model: TextModel, folder: PathLike) -> list[Any]:
    """The test split of the data that the model in `folder` was trained on."""
    if "data" not in model.training:
        raise CourseError(f"{folder} does not record its data; give test files with --data.")
    if model.training["data"] != OWN_FILES:
        return Corpus.named(model.training["data"]).splits.test
    sides = [read_lines(path) for path in _test_files(model, Path(folder))]
    if len({len(side) for side in sides}) > 1 or not sides[0]:
        raise CourseError(f"The test.*.txt files in {folder} were changed; give some with --data.")
    return list(zip(*sides, strict=True)) if len(sides) == 2 else sides[0]


def trained_alike(one: TextModel, other: TextModel) -> bool:
    """Whether both had the same corpus and split, so that one test set is unseen by both."""
    return one.training.get("data_sha256") == other.training.get("data_sha256")


def read_test_files(model: TextModel, paths: Sequence[PathLike], **reading: Any) -> list[Any]:
    """Examples to score `model` on. Pairs are turned round if it clearly reads their other side."""
    codecs, parallel = list(model.codecs.values()), len(model.codecs) == 2
    vocabularies = [codec.vocabulary for codec in codecs][:: -1 if reading.get("reverse") else 1]
    given = vocabularies if model.training.get("given_vocabulary") else None
    text = read_examples(paths, parallel, given, **reading)
    for message in text.notes + drops(text):
        note(message)

    def unknown(lines: Sequence[str]) -> float:
        ids = [i for line in lines[:2000] for i in codecs[0].encode(line)[:-1]]
        return ids.count(vocabulary[UNK]) / max(len(ids), 1) if UNK in vocabulary else 0.0

    vocabulary, examples = codecs[0].vocabulary, text.examples
    shares = [unknown(side) for side in (zip(*examples, strict=True) if parallel else [examples])]
    if shares[0] > shares[-1] + 0.3 and not reading.get("reverse"):
        note("The model reads the second side of these pairs, so they are scored in reverse.")
        examples, shares = [pair[::-1] for pair in examples], shares[::-1]
    if shares[0] > 0.2:
        note(f"Warning: the model does not know {shares[0]:.0%} of the tokens that it is to read.")
    return examples


def _test_files(model: TextModel, folder: Path) -> list[Path]:
    return [folder / f"test.{side}.txt" for side in model.network.config.vocabulary_sizes()]
