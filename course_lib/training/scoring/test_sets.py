"""The text that a saved model is scored on: its own test split, or files that the user gives."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from course_lib.arguments import as_list
from course_lib.data import Corpus, read_lines, write_lines
from course_lib.data.corpus import OWN_FILES
from course_lib.data.reading.id_files import all_numbers, from_ids, surely_ids
from course_lib.data.reading.own_corpus import read_examples
from course_lib.data.reading.plain import without_blank_lines
from course_lib.data.vocabulary import UNK, Codec
from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.models.saved import TextModel
from course_lib.planning.warnings import drops
from course_lib.progress import note
from course_lib.storage.folder import weights_header


def save_test_set(model: TextModel, folder: Path, rows: list[Any]) -> None:
    """Write lines or pairs to the model's folder, with a file for each side."""
    sides = zip(*rows, strict=True) if model.translates else [rows]
    for path, lines in zip(_test_files(model, folder), sides, strict=True):
        write_lines(path, lines)


def saved_test_set(model: TextModel, folder: PathLike) -> list[Any]:
    """Return the test split of the data that the model in `folder` was trained on."""
    if "data" not in model.training:
        raise CourseError(f"{folder} does not record its data; give test files with --data.")
    if model.training["data"] != OWN_FILES:
        return Corpus.named(model.training["data"]).splits.test
    sides = [read_lines(path) for path in _test_files(model, Path(folder))]
    rows: list[Any] = list(zip(*sides, strict=False)) if model.translates else sides[0]
    complete = rows and len({len(side) for side in sides}) == 1
    recorded = model.training.get("test_sha256")  # not every saved model has one
    if not complete or recorded not in (None, checksum(rows)):
        raise CourseError(
            f"The test.*.txt files in {folder} were changed; the command that trained the model "
            "writes them again, or give test files with --data."
        )
    return rows


def checksum(rows: list[Any]) -> str:
    """The SHA-256 of lines or pairs. White space at their ends does not count."""
    texts = [[text.strip() for text in as_list(row)] for row in rows]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def unseen_by_both(model: TextModel, other: TextModel, other_folder: Path) -> bool:
    """Whether the test set of `model` is as new to `other` as to `model` itself.

    It is if they had the same corpus and split, or if `model` was fine-tuned from `other`.
    """
    same_data = model.training.get("data_sha256") == other.training.get("data_sha256")
    return same_data or model.training.get("start_sha256") == weights_header(other_folder).sha256


def read_test_files(model: TextModel, paths: Sequence[PathLike], **reading: Any) -> list[Any]:
    """Read examples to score `model` on. Pairs are turned round if it reads their other side."""
    codecs = list(model.codecs.values())
    whole = read_examples(paths, model.translates, **reading)
    text = whole if model.translates else without_blank_lines(whole)
    vocabularies = [codec.vocabulary for codec in codecs]
    if model.training.get("given_vocabulary") and all_numbers(text):
        text = from_ids(text, vocabularies)  # as in training
    elif surely_ids(text):
        text = from_ids(text, vocabularies, [codec.tokeniser.join for codec in codecs])
    elif codecs[0].tokeniser.exact:
        text = whole
    for message in text.notes + drops(text):
        note(message)

    examples = text.examples
    samples = [side[:2000] for side in text.columns()]
    if model.translates and not reading.get("reverse") and _sides_are_swapped(codecs, samples):
        note("The model reads the second side of these pairs, so they are scored in reverse.")
        examples = [pair[::-1] for pair in examples]
        samples.reverse()
    unknown = _unknown_share(codecs[0], samples[0])
    if unknown > 0.2:
        note(f"Warning: the model does not know {unknown:.0%} of the tokens that it is to read.")
    return examples


def _sides_are_swapped(codecs: list[Codec], sides: Sequence[Sequence[str]]) -> bool:
    """Whether a translator's source codec clearly fits the second side better than the first."""
    source, target = codecs
    first, second = sides
    if source.tokeniser.subwords:
        # Subwords have no unknown token, but they cut a foreign language into many more pieces.
        as_given = len(source.stream(first)) + len(target.stream(second))
        swapped = len(source.stream(second)) + len(target.stream(first))
        if as_given > 1.3 * swapped:
            return True
    return _unknown_share(source, first) > _unknown_share(source, second) + 0.3


def _unknown_share(codec: Codec, lines: Sequence[str]) -> float:
    if UNK not in codec.vocabulary:
        return 0.0
    ids = [i for line in lines for i in codec.encode(line)[:-1]]  # without <eos>
    return ids.count(codec.vocabulary[UNK]) / max(len(ids), 1)


def _test_files(model: TextModel, folder: Path) -> list[Path]:
    sides = ["source", "target"] if model.translates else ["text"]
    return [folder / f"test.{side}.txt" for side in sides]
