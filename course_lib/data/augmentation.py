"""Random changes that make new training pairs from old ones. docs/models.md gives the reasons."""

import re
from collections.abc import Callable, Sequence
from random import Random

from course_lib.data.split import Pair
from course_lib.data.vocabulary import Vocabulary

_ONES = ["", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"]
_TEENS += ["eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_CHINESE_ONES = ["", *"一二三四五六七八九"]
_CHINESE_TENS = ["", "十", "二十", "三十", "四十", "五十", "六十", "七十", "八十", "九十"]
# The numbers from 0 to 99 in words.
_ENGLISH = _ONES + _TEENS + [f"{ten}-{one}".rstrip("-") for ten in _TENS for one in _ONES]
_CHINESE = [ten + one for ten in _CHINESE_TENS for one in _CHINESE_ONES]
# From words to digits. It begins at 2, since "one" and its Chinese have many other meanings.
_DIGITS = {words[n]: str(n) for words in (_ENGLISH, _CHINESE) for n in range(2, 100)} | {"两": "2"}
_WORD = rf"\b(?:{'|'.join([*_ONES[1:], *_TEENS, *_TENS, 'hundred|thousand|[mb]illion'])})\b"
# It takes all of "3.14" or "two hundred", so that a part is never mistaken for a number.
_NUMBER = re.compile(
    rf"(\d+(?:[.,:]\d+)*|{_WORD}(?:[ -]{_WORD})*|[零一二两三四五六七八九十百千万亿]+)",
    re.IGNORECASE,
)


def is_reserved(number: int) -> bool:
    """One number in eleven is never drawn, so that copying can be measured on unseen numbers."""
    return number % 11 == 3


def random_number(random: Random) -> int:
    """A number of up to four digits that is not reserved."""
    digits = random.choice([1, 2, 2, 3, 3, 4, 4])
    while True:
        number = random.randrange(10 ** (digits - 1), 10**digits)
        if not is_reserved(number):
            return number


def renumber(pair: Pair, draw: Callable[[], int]) -> Pair:
    """Replace each whole number that occurs once on each side by the digits of `draw()`."""
    source, target = (_NUMBER.split(text) for text in pair)  # [text, number, text, ..., text]
    source_numbers = [_DIGITS.get(number.lower(), number) for number in source[1::2]]
    target_numbers = [_DIGITS.get(number.lower(), number) for number in target[1::2]]
    for place, number in enumerate(source_numbers):
        if number.isdecimal() and source_numbers.count(number) == target_numbers.count(number) == 1:
            new_number = str(draw())
            source[2 * place + 1] = new_number
            target[2 * target_numbers.index(number) + 1] = new_number
    return "".join(source), "".join(target)


class SubwordSampler:
    """Cuts a subword in two with probability `rate`, and then each half likewise."""

    def __init__(self, vocabulary: Vocabulary, rate: float) -> None:
        self.rate = rate
        self._cuts = []  # for each id, the pairs of ids that spell the same token
        for token in vocabulary.tokens:
            halves = [(token[:at], token[at:]) for at in range(1, len(token))]
            listed = [(a, b) for a, b in halves if a in vocabulary and b in vocabulary]
            self._cuts.append([(vocabulary[a], vocabulary[b]) for a, b in listed])

    def __call__(self, ids: Sequence[int], random: Random) -> list[int]:
        """Other ids for the same text."""
        pieces = []
        for i in ids:
            if self._cuts[i] and random.random() < self.rate:
                pieces += self(random.choice(self._cuts[i]), random)
            else:
                pieces.append(i)
        return pieces
