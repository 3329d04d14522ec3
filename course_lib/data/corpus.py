"""A corpus ready to train on: its three splits and its tokenisers, built in or from files."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any

from course_lib.arguments import as_paths
from course_lib.data.download.fetching import fetch
from course_lib.data.reading.options import OwnFiles, parse_options
from course_lib.data.reading.text import Text
from course_lib.data.reading.textfile import read_lines
from course_lib.data.split import Pair, Splits, split_pairs
from course_lib.data.tokeniser import Tokeniser, to_simplified, units_by_side
from course_lib.data.vocabulary import Vocabulary
from course_lib.errors import CourseError
from course_lib.files import Files, PathLike

OWN_FILES = "files"  # the name of every corpus from a user's files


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
    """Lines and one tokeniser for a language model; pairs and two for a translator."""

    name: str
    splits: Splits[Any]
    tokenisers: tuple[Tokeniser, ...]
    vocabularies: tuple[Vocabulary, ...] | None = None  # None: build them from the training split
    texts: dict[str, Text] | None = None  # as read from a user's "data", "valid" and "test"
    origin: OwnFiles | None = field(default=None, compare=False, repr=False)
    # No unit was asked for, so training may choose.
    default_units: bool = field(default=False, compare=False, repr=False)

    @classmethod
    def named(cls, name: str) -> "Corpus":
        """`name` is ptb, tatoeba (English to Chinese) or tatoeba-reversed."""
        if name == "ptb":
            return cls(name, load_ptb(), (Tokeniser("space"),), default_units=True)
        if name == "tatoeba":
            english, chinese = Tokeniser("word", lowercase=True), Tokeniser("char", simplify=True)
            return cls(name, load_tatoeba(), (english, chinese), default_units=True)
        if name == "tatoeba-reversed":
            chinese, english = Tokeniser("char", lowercase=True, simplify=True), Tokeniser("word")
            parts = [[pair[::-1] for pair in part] for part in vars(load_tatoeba()).values()]
            return cls(name, Splits(*parts), (chinese, english), default_units=True)
        raise CourseError(f"There is no corpus {name!r}; choose ptb, tatoeba or tatoeba-reversed.")

    @staticmethod
    def from_files(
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

        The files hold pairs, or with `parallel=False` a running text for a language model.
        The options are the flags of `course train`; `reading` goes to `read_pairs`. `unit` is one
        for both sides, or as in "word,char". For scripts with spaces, the default is "subword" in
        pairs and "word" in running text. A source is lower-cased, unless it is read as subwords or
        `vocab` is given; with `vocab`, the files may be id files.
        """
        from course_lib.data.reading.own_corpus import read_corpus  # it loads all the readers

        options = parse_options(
            parallel=parallel, unit=unit, lowercase=lowercase, simplify=simplify, **reading
        )
        parts = {"data": paths, "valid": valid, "test": test, "vocab": vocab}
        given = {part: as_paths(files) for part, files in parts.items() if files is not None}
        return read_corpus(OwnFiles(given, options), **options)

    def with_unit(self, unit: str) -> "Corpus":
        """The same text with other units, as in "subword,char". "auto" leaves a side as it is."""
        tokenisers = list(self.tokenisers)
        for side, new_unit in enumerate(units_by_side(unit, len(tokenisers))):
            if new_unit != "auto":
                tokenisers[side] = replace(tokenisers[side], unit=new_unit)
        if self.name == "tatoeba" and tokenisers[0].unit == "subword":  # English keeps its capitals
            tokenisers[0] = replace(tokenisers[0], lowercase=False)
        return replace(self, tokenisers=tuple(tokenisers), default_units=False)

    @property
    def parallel(self) -> bool:
        """Whether the examples are pairs, and not lines."""
        return len(self.tokenisers) == 2

    def too_small(self) -> str | None:
        """A message for the user if a split has no text, or else None."""
        train, valid, test = (len(part) if any(part) else 0 for part in vars(self.splits).values())
        if train and valid and test:
            return None
        name = self.texts["data"].name if self.texts else self.name
        examples = "pairs" if self.parallel else "lines"
        return (
            f"The corpus in {name} is too small to split: its {examples} give {train:,} for "
            f"training, {valid:,} for validation and {test:,} for test; add more, or give --valid "
            "and --test."
        )

    def fingerprint(self) -> str:
        """A hash of the text of the three splits."""
        parts = [self.splits.train, self.splits.valid, self.splits.test]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
