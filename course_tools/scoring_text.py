"""The text that `course evaluate` scores: a model's own test split, or the user's files."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from course_lib.data import Codec, Corpus, Vocabulary, read_lines
from course_lib.data.reading.id_files import all_numbers, from_ids
from course_lib.data.reading.own_corpus import read_examples
from course_lib.data.reading.plain import without_blank_lines
from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.planning.warnings import drops
from course_lib.progress import note
from course_lib.storage.folder import read_settings, weights_header
from course_lib.storage.model_codecs import codecs_of
from course_lib.storage.training_text import checksum, private_folder, private_test_file


def saved_test_set(folder: Path) -> list[Any]:
    """Return the test split of the data that the model in `folder` was trained on."""
    settings = read_settings(folder)
    training, sides = settings["training"], settings["text"]
    in_folder = [folder / f"test.{side}.txt" for side in sides]  # as older releases kept it
    beside = [private_test_file(folder, training, side) for side in sides]
    for paths in (in_folder, beside):
        if all(path.exists() for path in paths):
            return _read_test_split(paths, training.get("test_sha256"))
    if training.get("data") in ("ptb", "tatoeba", "tatoeba-reversed"):
        corpus = Corpus.named(training["data"])
        if corpus.fingerprint() == training.get("data_sha256"):
            return corpus.splits.test
    raise CourseError(
        f"The test split of {folder} is not in {private_folder(folder)}; "
        "give test files with --data."
    )


def unseen_by_both(folder: Path, other_folder: Path) -> bool:
    """Whether the test set of the model in `folder` is as new to the other model as to itself.

    It is if they had the same corpus and split, or if it was fine-tuned from the other.
    """
    ours, theirs = read_settings(folder)["training"], read_settings(other_folder)["training"]
    same_data = ours.get("data_sha256") == theirs.get("data_sha256")
    return same_data or ours.get("start_sha256") == weights_header(other_folder).sha256


def read_test_files(
    folder: Path, paths: Sequence[PathLike], vocab: Sequence[PathLike] = (), **reading: Any
) -> list[Any]:
    """Read examples for the model in `folder`. `vocab` has the vocabulary of each id file."""
    codecs = list(codecs_of(folder).values())
    text = read_examples(paths, len(codecs) == 2, **reading)
    filled = text if len(codecs) == 2 else without_blank_lines(text)

    vocabularies = [Vocabulary.load(path) for path in vocab]
    if reading.get("reverse"):
        vocabularies.reverse()
    if not vocab and read_settings(folder)["training"].get("given_vocabulary"):
        vocabularies = [codec.vocabulary for codec in codecs]
    if vocab and not (len(vocab) == len(codecs) and all_numbers(filled)):
        raise CourseError("--vocab goes with id files, and needs one file for each side.")
    if vocabularies and all_numbers(filled):
        joins = [_joiner(vocabulary, codecs) for vocabulary in vocabularies]
        text = from_ids(filled, vocabularies, joins)

    for message in text.notes + drops(text):
        note(message)
    return text.examples


def _read_test_split(paths: list[Path], recorded_checksum: str | None) -> list[Any]:
    """The lines or pairs in a file for each side. Not every saved model has their checksum."""
    sides = [read_lines(path) for path in paths]
    rows: list[Any] = list(zip(*sides, strict=False)) if len(sides) == 2 else sides[0]
    complete = rows and len({len(side) for side in sides}) == 1
    if not complete or recorded_checksum not in (None, checksum(rows)):
        raise CourseError(
            f"The test files in {paths[0].parent} were changed; the command that trained the "
            "model writes them again, or give test files with --data."
        )
    return rows


def _joiner(vocabulary: Vocabulary, codecs: list[Codec]) -> Callable[[Iterable[str]], str]:
    """How the tokens of `vocabulary` become text: as the model's own do, or else as words."""
    for codec in codecs:
        if set(vocabulary.tokens) == set(codec.vocabulary.tokens):
            return codec.tokeniser.join
    only_characters = all(len(token) == 1 or token[0] == "<" for token in vocabulary.tokens)
    return "".join if only_characters else " ".join
