"""The course's two corpora as text, split for training, validation and test."""

from course_lib.data.download import fetch
from course_lib.data.split import Pair, Splits, split_pairs
from course_lib.data.textfile import read_lines
from course_lib.data.tokeniser import to_simplified


def load_ptb() -> Splits[list[str]]:
    """The Penn Treebank's sentences, with tokens already separated by spaces."""
    return Splits(*(read_lines(path) for path in fetch("ptb")))


def load_tatoeba() -> Splits[list[Pair]]:
    """(English, Simplified Chinese) pairs. No two splits share a sentence on either side."""
    (path,) = fetch("tatoeba")
    rows = (line.split("\t") for line in read_lines(path))
    return split_pairs([(english, to_simplified(chinese)) for _, chinese, _, english in rows])
