"""A corpus ready to train on: its three splits and its tokenisers, built in or from files."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from course_lib.data.builtin import load_ptb, load_tatoeba
from course_lib.data.parallel import read_pairs
from course_lib.data.split import Splits, split_lines, split_pairs
from course_lib.data.textfile import read_lines
from course_lib.data.tokeniser import Tokeniser, count_scripts, is_unspaced, to_simplified
from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.progress import note

OWN_FILES = "files"


@dataclass(frozen=True)
class Corpus:
    """Lines and one tokeniser for a language model; pairs and two for a translator."""

    name: str
    splits: Splits[Any]
    tokenisers: tuple[Tokeniser, ...]

    @classmethod
    def named(cls, name: str) -> "Corpus":
        if name == "ptb":
            return cls(name, load_ptb(), (Tokeniser("space"),))
        if name == "tatoeba":
            sides = Tokeniser("word", lowercase=True), Tokeniser("char", simplify=True)
            return cls(name, load_tatoeba(), sides)
        raise CourseError(f"There is no corpus {name!r}; choose from ptb, tatoeba.")

    @classmethod
    def from_files(
        cls, *paths: PathLike, parallel: bool, encoding: str | None = None, simplify: bool = False
    ) -> "Corpus":
        """Read and split a user's text. Sources are lower-cased; text to be produced is not."""
        examples = read_examples(paths, parallel, encoding)
        if parallel:
            if simplify:  # before the split, so that a sentence's two spellings stay together
                examples = [tuple(map(to_simplified, pair)) for pair in examples]
            sources, targets = zip(*examples, strict=True)
            tokenisers: tuple[Tokeniser, ...] = (
                _choose_tokeniser("source", sources, simplify, lowercase=True),
                _choose_tokeniser("target", targets, simplify),
            )
        else:
            tokenisers = (_choose_tokeniser("text", examples, simplify),)
        splits: Splits[Any] = split_pairs(examples) if parallel else split_lines(examples)
        sizes = [len(part) for part in (splits.train, splits.valid, splits.test)]
        if 0 in sizes:
            raise CourseError(
                f"{paths[0]} is too small to split: its {len(examples):,} examples give "
                f"{sizes[0]} for training, {sizes[1]} for validation and {sizes[2]} for test."
            )
        return cls(OWN_FILES, splits, tokenisers)

    def fingerprint(self) -> str:
        parts = [self.splits.train, self.splits.valid, self.splits.test]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def read_examples(paths: Sequence[PathLike], parallel: bool, encoding: str | None) -> list[Any]:
    """The pairs in one or two files, or the lines of one that are not blank."""
    if parallel:
        text = read_pairs(*paths, encoding=encoding)
        if dropped := text.dropped:
            note(f"Dropped {len(dropped):,} pairs with an empty side (line {dropped[0]} is one).")
        return text.pairs
    if len(paths) != 1:
        raise CourseError(f"A language model reads one text file, not {len(paths)}.")
    if not (lines := [line for line in read_lines(paths[0], encoding) if line.strip()]):
        raise CourseError(f"There is no text in {paths[0]}.")
    return lines


def _choose_tokeniser(
    side: str, texts: Sequence[str], simplify: bool, lowercase: bool = False
) -> Tokeniser:
    if not is_unspaced(texts):
        note(f"The {side} is read as words.")
        return Tokeniser("word", lowercase)
    note(f"The {side} is read as characters.")
    traditional, simplified = count_scripts(texts)
    if traditional and simplified and not simplify:
        note(
            f"The {side} has {traditional:,} lines with Traditional characters and "
            f"{simplified:,} with Simplified; if it is Chinese, --simplify makes them one script."
        )
    return Tokeniser("char", lowercase, simplify)
