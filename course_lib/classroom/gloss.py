"""Word-by-word English glosses of Chinese, for students who cannot read it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from course_lib.data.split import Pair

DICTIONARY = Path(__file__).with_suffix(".tsv")
_MAX_LENGTH = 3  # characters in a word that the dictionary lacks
_MIN_DICE = 0.25  # the lowest Dice coefficient that earns a label
_CHANCE = 2  # so many occurrences in the corpus are no evidence
_PARTICLES = set("的了吗")  # pure grammar, which counting would join to its neighbours

Word = tuple[str, str]  # Chinese, and its label, which may be empty


class Glosser:
    """Cuts Chinese into words, and labels each in English.

    Words come from a small model-made dictionary, the longest match first. Any other word gets the
    English word that is most associated with it in `pairs`, which can be wrong. A character that
    `pairs` has only once or twice gets no label from either.
    """

    def __init__(self, pairs: Sequence[Pair]) -> None:
        seen = Counter("".join(chinese for _, chinese in pairs))
        self._dictionary = {
            word: label
            for word, label in _read_dictionary().items()
            if all(seen[character] > _CHANCE for character in word)
        }
        # Listed words are taken out before counting, or 网 (net) would get "tennis" from 网球.
        listed = _any_of([word for word in self._dictionary if len(word) > 1])
        self._pairs = [(_distinct_words(en), listed.sub(" ", zh)) for en, zh in pairs]
        self._counts = Counter(word for english, _ in self._pairs for word in english.split())
        self._association = cache(self._find_association)

    def __call__(self, text: str, senses: Mapping[str, str] | None = None) -> str:
        """Gloss `text`, as `我(i) 喜欢(like) 茶(tea)`. `senses` has labels for this text."""
        words = self.words(text, senses)
        glossed = "".join(f" {word}({label}) " if label else word for word, label in words)
        return " ".join(glossed.split())

    def words(self, text: str, senses: Mapping[str, str] | None = None) -> list[Word]:
        """The words of `text` with their labels. End to end, the words are `text` again."""
        senses = senses or {}
        known = {**self._dictionary, **senses}
        # A single character may be part of a word that the dictionary lacks, so it has to wait.
        listed = [word for word in known if word in text and (len(word) > 1 or word in senses)]
        found: list[Word] = []
        for piece in _any_of(listed).split(text):
            found += [(piece, known[piece])] if piece in listed else self._segment(piece)
        return found

    def _segment(self, text: str) -> list[Word]:
        """Cut `text` into the words with the strongest associations, by the Viterbi algorithm."""
        best: list[tuple[float, list[Word]]] = [(0, [])]  # best[n]: the score and cut of text[:n]
        for end in range(1, len(text) + 1):
            cuts = []
            for start in range(max(0, end - _MAX_LENGTH), end):
                score, words = best[start]
                piece = text[start:end]
                dice, label = self._association(piece)
                if label or len(piece) == 1:
                    word = (piece, self._dictionary.get(piece, label))
                    cuts.append((score + dice * len(piece) ** 1.2, [*words, word]))
            best.append(max(cuts))
        return best[-1][1]

    def _find_association(self, piece: str) -> tuple[float, str]:
        """The best Dice coefficient of `piece` with an English word, and that word; or (0, "")."""
        if any(char in _PARTICLES or char.isascii() or not char.isalpha() for char in piece):
            return 0, ""
        sentences = [english for english, chinese in self._pairs if piece in chinese]
        scores = [
            (2 * (together - _CHANCE) / (len(sentences) + self._counts[word]), word)
            for word, together in Counter(" ".join(sentences).split()).items()
        ]
        dice, word = max(scores, default=(0, ""))
        # A piece is no word if it does much better without its first or its last character.
        shorter = [0.55 * self._association(part)[0] for part in (piece[1:], piece[:-1]) if part]
        return (dice, word) if dice > max([_MIN_DICE, *shorter]) else (0, "")


def _any_of(words: Sequence[str]) -> re.Pattern[str]:
    """A pattern for the longest of `words` at a position. With no words, it matches nothing."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.compile(f"({choices or '(?!)'})")


def _read_dictionary() -> dict[str, str]:
    lines = DICTIONARY.read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))


def _distinct_words(english: str) -> str:
    """Each word of a sentence once, in lower case, with spaces between."""
    expanded = english.lower().replace("can't", "can not").replace("n't", " not")
    return " ".join(dict.fromkeys(re.findall(r"\w+", expanded)))
