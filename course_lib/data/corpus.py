"""A corpus ready to train on: its three splits and its tokenisers, built in or from files."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from course_lib.data.download import fetch
from course_lib.data.examples import Files, as_paths, read_examples
from course_lib.data.parallel import Text
from course_lib.data.scripts import is_unspaced
from course_lib.data.split import Pair, Splits, split_lines, split_pairs
from course_lib.data.textfile import read_lines
from course_lib.data.tokeniser import Tokeniser, to_simplified
from course_lib.data.vocabulary import EOS, SOS, UNK, Vocabulary
from course_lib.errors import CourseError
from course_lib.files import PathLike

OWN_FILES = "files"


def load_ptb() -> Splits[list[str]]:
    """The Penn Treebank's sentences, with tokens already separated by spaces."""
    return Splits(*(read_lines(path) for path in fetch("ptb")))


def load_tatoeba() -> Splits[list[Pair]]:
    """(English, Simplified Chinese) pairs. No two splits share a sentence on either side."""
    (path,) = fetch("tatoeba")
    rows = (line.split("\t") for line in read_lines(path))
    return split_pairs([(english, to_simplified(chinese)) for _, chinese, _, english in rows])


@dataclass(frozen=True)
class Corpus:
    """Lines and one tokeniser for a language model; pairs and two for a translator.

    `texts` has what was read from the user's files: "data", and "valid" and "test" if given.
    Without `vocabularies`, they are built from the training split.
    """

    name: str
    splits: Splits[Any]
    tokenisers: tuple[Tokeniser, ...]
    vocabularies: tuple[Vocabulary, ...] | None = None
    texts: dict[str, Text] | None = None

    @classmethod
    def named(cls, name: str) -> "Corpus":
        """`name` is ptb, tatoeba (English to Chinese) or tatoeba-reversed."""
        if name == "ptb":
            return cls(name, load_ptb(), (Tokeniser("space"),))
        if name == "tatoeba":
            sides = Tokeniser("word", lowercase=True), Tokeniser("char", simplify=True)
            return cls(name, load_tatoeba(), sides)
        if name == "tatoeba-reversed":
            parts = ([pair[::-1] for pair in part] for part in vars(load_tatoeba()).values())
            return cls(name, Splits(*parts), (Tokeniser("char", True, True), Tokeniser("word")))
        raise CourseError(f"There is no corpus {name!r}; choose ptb, tatoeba or tatoeba-reversed.")

    @classmethod
    def from_files(
        cls,
        *paths: PathLike,
        parallel: bool = True,
        valid: Files | None = None,
        test: Files | None = None,
        vocab: Files | None = None,
        unit: str | None = None,
        lowercase: bool = False,
        simplify: bool = False,
        **reading: Any,
    ) -> "Corpus":
        """Read a user's text, and split off whichever of `valid` and `test` is not given.

        The options are the flags of `course train`; `reading` goes to `read_pairs`. `unit` is one
        for both sides, or as in "word,char". A source is always lower-cased, unless `vocab` gives
        its vocabulary; with `vocab`, the files may be id files.
        """
        sides = 2 if parallel else 1
        vocabularies = None if vocab is None else _load_vocabularies(as_paths(vocab), sides)
        given = {"data": paths, "valid": valid, "test": test}
        texts = {
            part: read_examples(as_paths(files), parallel, vocabularies, **reading)
            for part, files in given.items()
            if files is not None
        }
        if vocabularies and reading.get("reverse"):
            vocabularies = vocabularies[::-1]
        units: Sequence[Any] = unit.split(",") if unit else [None]
        if len(units) > sides:
            raise CourseError(f"--unit takes one unit for each side, so not {unit!r}.")
        examples = texts["data"].examples
        sample = examples[:: 1 + len(examples) // 20_000]
        tokenisers = tuple(
            replace(
                _choose_tokeniser(
                    column, units[side % len(units)], vocabularies and vocabularies[side]
                ),
                lowercase=lowercase or (parallel and side == 0 and not vocabularies),
                simplify=simplify,
            )
            for side, column in enumerate(zip(*sample, strict=True) if parallel else [sample])
        )
        return cls(OWN_FILES, _split(texts, parallel, simplify), tokenisers, vocabularies, texts)

    @property
    def parallel(self) -> bool:
        return len(self.tokenisers) == 2

    def too_small(self) -> str | None:
        """A sentence that says so, if a split is empty."""
        sizes = [len(part) for part in vars(self.splits).values()]
        if all(sizes):
            return None
        return (
            f"The corpus in {self.texts['data'].name if self.texts else self.name} is too small to "
            "split: its "
            f"{'pairs' if self.parallel else 'lines'} give {sizes[0]:,} for training, {sizes[1]:,} "
            f"for validation and {sizes[2]:,} for test; add more, or give --valid and --test."
        )

    def fingerprint(self) -> str:
        parts = [self.splits.train, self.splits.valid, self.splits.test]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _split(texts: dict[str, Text], parallel: bool, simplify: bool) -> Splits[Any]:
    parts = {name: text.examples for name, text in texts.items()}
    if parallel and simplify:  # before the split, so that a sentence's two spellings stay together
        parts = {
            name: [(to_simplified(source), to_simplified(target)) for source, target in pairs]
            for name, pairs in parts.items()
        }
    if "valid" in parts and "test" in parts:
        return Splits(parts["data"], parts["valid"], parts["test"])
    own: Splits[Any] = split_pairs(parts["data"]) if parallel else split_lines(parts["data"])
    spare = [row for name in ("valid", "test") if name in parts for row in getattr(own, name)]
    return Splits(own.train + spare, parts.get("valid", own.valid), parts.get("test", own.test))


def _load_vocabularies(paths: Sequence[PathLike], sides: int) -> tuple[Vocabulary, ...]:
    if len(paths) != sides:
        raise CourseError(f"--vocab needs one file for each side: {sides}, not {len(paths)}.")
    vocabularies = tuple(map(Vocabulary.load, paths))
    for path, vocabulary in zip(paths, vocabularies, strict=True):
        if sides == 2 and vocabulary.tokens[:3] != (UNK, SOS, EOS):
            raise CourseError(f"{path} must begin with the lines {UNK}, {SOS} and {EOS}.")
    return vocabularies


def _choose_tokeniser(texts: Sequence[str], unit: Any, vocabulary: Any) -> Tokeniser:
    if unit is None and vocabulary:
        single = all(len(token) == 1 or token in (UNK, SOS, EOS) for token in vocabulary.tokens)
        unit = "char" if single else "space"
    joined, unspaced = "".join(texts), is_unspaced(texts)
    if unit is None:  # a text that has <unk> in it has been through a tokeniser already
        unit = "char" if unspaced else "space" if f" {UNK} " in joined else "word"
    # Chinese that someone has cut up has a space after every word, which a user will not type.
    cut_up = (
        " " not in vocabulary if vocabulary else unspaced and 5 * joined.count(" ") > len(joined)
    )
    return Tokeniser(unit, spaces=not (unit == "char" and cut_up))
