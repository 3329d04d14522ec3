"""Rough English glosses of Chinese, for students who cannot read it."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from course_lib.data import Tokeniser
from course_lib.data.split import Pair


class Glosser:
    """Labels characters with the English word that is most closely associated with them.

    The labels are counted from the corpus, not taken from a dictionary, so some are wrong.
    """

    def __init__(self, pairs: Sequence[Pair]) -> None:
        split = Tokeniser("word", lowercase=True).split
        self._pairs = [(" ".join(dict.fromkeys(split(en))), zh) for en, zh in pairs]
        self._counts = Counter(word for english, _ in self._pairs for word in english.split())

    def __call__(self, text: str) -> str:
        """For example, 我喜欢茶 becomes `我(i) 喜欢(like) 茶(tea)`."""
        words = [self._word(char) for char in text]
        runs = groupby(zip(text, words, strict=True), key=lambda labelled: labelled[1])
        return " ".join(
            "".join(char for char, _ in run) + (f"({word})" if word else "") for word, run in runs
        )

    def _word(self, char: str) -> str:
        """The word with the highest Dice coefficient, or nothing if none stands out."""
        if not char.isalpha() or char.isascii():
            return ""
        rows = [english for english, chinese in self._pairs if char in chinese]
        together = Counter(word for english in rows for word in english.split())
        dice = {w: 2 * n / (len(rows) + self._counts[w]) for w, n in together.items()}
        best = max(dice, key=dice.__getitem__, default="")
        return best if dice.get(best, 0) > 0.15 and best[-1].isalnum() else ""
