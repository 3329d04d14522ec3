"""A user's files as a `Corpus`: split, and with tokenisers that suit their text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from course_lib.data.corpus import OWN_FILES, Corpus
from course_lib.data.reading.id_files import all_numbers, from_ids, surely_ids
from course_lib.data.reading.options import OwnFiles
from course_lib.data.reading.pairs import read_pairs
from course_lib.data.reading.plain import read_plain, without_blank_lines
from course_lib.data.reading.text import Text
from course_lib.data.split import Splits, split_characters, split_lines, split_pairs
from course_lib.data.tokeniser import Tokeniser, to_simplified, units_by_side
from course_lib.data.vocabulary import EOS, SOS, UNK, Vocabulary
from course_lib.data.writing_systems import is_unspaced
from course_lib.errors import CourseError
from course_lib.files import PathLike

_LEAST_TO_CUT = 2000  # characters: in less, a twentieth is too little to score on
_SAMPLE = 20_000  # lines from which a tokeniser is chosen


def read_corpus(
    files: OwnFiles,
    *,
    parallel: bool,
    unit: str | None,
    lowercase: bool,
    simplify: bool,
    auto_subwords: bool = True,
    keep_layout: bool = True,
    cut_long_lines: bool = True,
    **reading: Any,
) -> Corpus:
    """Read the files, choose a tokeniser for each side, and split the examples.

    With `auto_subwords`, a translator gets subwords by default. With `keep_layout`, a text
    that is read as characters keeps its indents and blank lines. With `cut_long_lines`, the split
    may cut inside a line. `Corpus.from_files` describes the other options.
    """
    units = units_by_side(unit, 2 if parallel else 1)
    vocabularies = _load_vocabularies(files, units, bool(reading.get("reverse")))
    whole_texts, texts = {}, {}
    for part, paths in files.paths.items():
        if part != "vocab":
            text = whole_texts[part] = read_examples(paths, parallel, **reading)
            reading.setdefault("column_names", text.column_names)  # held-out files follow the data
            texts[part] = _decode_ids(text if parallel else without_blank_lines(text), vocabularies)

    tokenisers = []
    for side, column in enumerate(texts["data"].columns()):
        vocabulary = vocabularies[side] if vocabularies else None
        tokeniser = _choose_tokeniser(column, units[side], vocabulary, auto_subwords and parallel)
        if vocabulary is None and tokeniser.unit != "subword":  # those two take the text as it is
            if parallel and side == 0:
                tokeniser = replace(tokeniser, lowercase=True)
            if keep_layout and not parallel and tokeniser.unit == "char" and tokeniser.spaces:
                tokeniser = replace(tokeniser, keep_layout=True)
        lower = lowercase or tokeniser.lowercase
        tokenisers.append(replace(tokeniser, lowercase=lower, simplify=simplify))
    if tokenisers[0].exact:
        texts = whole_texts

    splits = _split(texts, parallel, simplify, cut_long_lines)
    return Corpus(OWN_FILES, splits, tuple(tokenisers), vocabularies, texts, files, unit is None)


def read_examples(paths: Sequence[PathLike], parallel: bool, **reading: Any) -> Text:
    """Read the pairs in one or two files if `parallel`, or else a running text."""
    return read_pairs(*paths, **reading) if parallel else read_plain(paths, **reading)


def _load_vocabularies(
    files: OwnFiles, units: Sequence[str | None], reverse: bool
) -> tuple[Vocabulary, ...] | None:
    """The vocabulary that was given for each side, or None if they are to be built."""
    if "vocab" not in files.paths:
        return None
    paths, sides = files.paths["vocab"], len(units)
    if len(paths) != sides:
        raise CourseError(f"--vocab needs one file for each side: {sides}, not {len(paths)}.")
    vocabularies = tuple(Vocabulary.load(path) for path in paths)
    for path, vocabulary in zip(paths, vocabularies, strict=True):
        if sides == 2 and vocabulary.tokens[:3] != (UNK, SOS, EOS):
            raise CourseError(f"{path} must begin with the lines {UNK}, {SOS} and {EOS}.")
    if "subword" in units:
        raise CourseError("--unit subword learns its own vocabulary, so it cannot go with --vocab.")
    return vocabularies[::-1] if reverse else vocabularies


def _decode_ids(text: Text, vocabularies: Sequence[Vocabulary] | None) -> Text:
    """Turn id files into the text that they stand for. Other text is returned as it is."""
    if not vocabularies and surely_ids(text):
        raise CourseError(f"{text.name}: these look like ids; give their vocabulary with --vocab.")
    return from_ids(text, vocabularies) if vocabularies and all_numbers(text) else text


def _choose_tokeniser(
    lines: Sequence[str], unit: Any, vocabulary: Vocabulary | None, prefer_subwords: bool
) -> Tokeniser:
    """A tokeniser of `unit`. If that is None or "auto", the vocabulary or the lines decide."""
    sample = lines[:: 1 + len(lines) // _SAMPLE]
    joined = "".join(sample)
    if vocabulary:
        has_words = any(len(token) > 1 for token in set(vocabulary.tokens) - {UNK, SOS, EOS})
        fitting = "space" if has_words else "char"
        drop_spaces = " " not in vocabulary
    elif is_unspaced(sample):
        fitting = "char"
        # Chinese that someone has cut up has a space after every word, which a user will not type.
        drop_spaces = joined.count(" ") > len(joined) / 5
    else:
        fitting = "subword" if prefer_subwords else "word"
        drop_spaces = False
        if f" {UNK} " in joined:  # it has been through a tokeniser already
            fitting = "space"
    if unit in (None, "auto"):
        unit = fitting
    return Tokeniser(unit, spaces=not (unit == "char" and drop_spaces))


def _split(texts: dict[str, Text], parallel: bool, simplify: bool, cut_long_lines: bool) -> Splits:
    """Use the held-out parts that were given, and split the others off the data."""
    parts = {name: text.examples for name, text in texts.items()}
    if parallel and simplify:  # before the split, so that a sentence's two spellings stay together
        for name, pairs in parts.items():
            parts[name] = [(to_simplified(left), to_simplified(right)) for left, right in pairs]
    if "valid" in parts and "test" in parts:
        return Splits(parts["data"], parts["valid"], parts["test"])

    splits: Splits = split_pairs(parts["data"]) if parallel else split_lines(parts["data"])
    if cut_long_lines and not parallel:
        sizes = [sum(map(len, lines)) for lines in vars(splits).values()]
        if sum(sizes) >= _LEAST_TO_CUT and min(sizes) < sum(sizes) / 100:
            splits = split_characters(parts["data"])
            note = "The lines are few or uneven, so the split cuts inside them."
            texts["data"].notes.append(note)
    if "valid" in parts:
        return Splits(splits.train + splits.valid, parts["valid"], splits.test)
    if "test" in parts:
        return Splits(splits.train + splits.test, splits.valid, parts["test"])
    return splits
