"""Rough English glosses of Chinese, for students who cannot read it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from course_lib.data.split import Pair

_LONGEST = 3  # characters in a word
_LEAST = 0.25  # the lowest Dice coefficient that earns a label
_PARTICLES = set("的了吗")  # pure grammar, which counting would pair with "is", "the" and "you"


class Glosser:
    """Cuts Chinese into words, and labels each with the English word most associated with it.

    The labels are counted from the corpus, not taken from a dictionary, so some are wrong.
    """

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._pairs = [(" ".join(dict.fromkeys(_words(en))), zh) for en, zh in pairs]
        self._counts = Counter(word for english, _ in self._pairs for word in english.split())
        self._label = cache(self._closest)

    def __call__(self, text: str) -> str:
        """For example, 我喜欢茶 becomes `我(i) 喜欢(like) 茶(tea)`."""
        best: list[tuple[float, list[str]]] = [(0, [])]  # the best cut of each start of the text
        for end in range(1, len(text) + 1):
            cuts = []
            for start in range(max(0, end - _LONGEST), end):
                (total, parts), piece = best[start], text[start:end]
                dice, word = self._label(piece)
                if word or len(piece) == 1:
                    labelled = f" {piece}({word}) " if word else piece
                    cuts.append((total + dice * len(piece) ** 1.2, [*parts, labelled]))
            best.append(max(cuts))
        return " ".join("".join(best[-1][1]).split())

    def _closest(self, piece: str) -> tuple[float, str]:
        """The highest Dice coefficient of `piece` with a word, and that word if it stands out."""
        if piece in _PARTICLES or not all(char.isalpha() and not char.isascii() for char in piece):
            return 0, ""
        rows = [english for english, chinese in self._pairs if piece in chinese]
        together = Counter(" ".join(rows).split())
        # Two meetings are not counted, since rare words meet that often by chance.
        scores = ((2 * (n - 2) / (len(rows) + self._counts[w]), w) for w, n in together.items())
        dice, word = max(scores, default=(0, ""))
        parts = [self._label(part)[0] for part in (piece[1:], piece[:-1]) if part]
        stands_out = dice > max([_LEAST, *(0.55 * score for score in parts)])
        return (dice, word) if stands_out else (0, "")


def _words(english: str) -> list[str]:
    return re.findall(r"\w+", english.lower().replace("can't", "can not").replace("n't", " not"))
