"""Recognise examples that were read from id files, and turn them back into text."""

import re
from collections.abc import Callable, Iterable, Sequence

from course_lib.data.reading.text import Text
from course_lib.data.vocabulary import EOS, Vocabulary, parse_ids
from course_lib.errors import CourseError

_IDS = re.compile(r"[0-9\s]+")


def all_numbers(text: Text) -> bool:
    """Whether the first 20 examples hold nothing but whole numbers."""
    return all(_IDS.fullmatch(line) for column in text.columns() for line in column[:20])


def surely_ids(text: Text) -> bool:
    """Whether, besides, each side's lines all end in one number, which would be `<eos>`."""
    if not all_numbers(text) or len(text.examples) <= 2:
        return False
    last_numbers = [{line.split()[-1] for line in column} for column in text.columns()]
    return all(len(numbers) == 1 for numbers in last_numbers)


def from_ids(
    text: Text,
    vocabularies: Sequence[Vocabulary],
    joins: Sequence[Callable[[Iterable[str]], str]] = (" ".join, " ".join),
) -> Text:
    """The text that the ids stand for. Each side has a vocabulary, and a way to join tokens."""
    decoded = Text(text.name, dropped=text.dropped, notes=[*text.notes, "The files hold ids."])
    for number, *lines in zip(text.lines, *text.columns(), strict=True):
        sides = []
        for line, vocabulary, join in zip(lines, vocabularies, joins, strict=False):
            ids = parse_ids(line, vocabulary, f"{text.name}, line {number}")
            tokens = [vocabulary.tokens[i] for i in ids]
            sides.append(join(token for token in tokens if token != EOS))
        if len(sides) == 2:
            decoded.add_pair(number, *sides)
        else:
            decoded.examples.append(sides[0])
            decoded.lines.append(number)
    if not any(decoded.examples):
        raise CourseError(f"There is nothing but {EOS} in {text.name}.")
    return decoded
