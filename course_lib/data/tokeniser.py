"""Raw text to tokens and back. A model's tokenisers are saved with it, so their rules are fixed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from course_lib.errors import CourseError

_STRAIGHT_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_INVISIBLE = str.maketrans("", "", "\ufeff\u200b\u00ad")
_WORD = r"""
    <unk>                   # the marker that ready-made corpora use
  | \d+(?:[.,:]\d+)+        # 3.14  1,000  2:30
  | (?<=\w)['-]\w+          # the tail of don't or T-shirt
  | \w+
  | \S                      # any other sign, alone
"""
_CHARACTER = re.compile("<unk>|.")
_NO_SPACE_BEFORE = frozenset(".,!?;:%)]}…")
_NO_SPACE_AFTER = frozenset("([{¿¡$")


@dataclass(frozen=True)
class Tokeniser:
    """How one language is cut up.

    `unit` is "word" (punctuation stands apart), "char" (a space is a token too), or "space" for
    text that is already tokenised, like PTB. `simplify` turns Traditional Chinese into Simplified.
    Without `spaces`, "char" drops them, as suits Chinese that someone has already cut up.
    """

    unit: Literal["word", "char", "space"] = "word"
    lowercase: bool = False
    simplify: bool = False
    spaces: bool = True

    def __post_init__(self) -> None:
        if self.unit not in ("word", "char", "space"):
            raise CourseError(f"A tokeniser's unit is word, char or space, not {self.unit!r}.")

    def normalise(self, text: str) -> str:
        """One spelling for texts that differ only in ways the model should not see."""
        text = text.translate(_INVISIBLE)
        if self.unit == "word":
            text = text.translate(_STRAIGHT_QUOTES)
        if self.lowercase:
            text = text.lower()
        if self.simplify:
            text = to_simplified(text)
        return unicodedata.normalize("NFC", " ".join(text.split()))

    def split(self, text: str) -> list[str]:
        text = self.normalise(text)
        if self.unit == "word":
            return _word_pattern().findall(text)
        if self.unit == "char":
            return _CHARACTER.findall(text if self.spaces else text.replace(" ", ""))
        return text.split()

    def join(self, tokens: Iterable[str]) -> str:
        """Tokens back to text. For words, the spaces around punctuation are a best guess."""
        if self.unit != "word":
            return ("" if self.unit == "char" else " ").join(tokens)
        text, glue_next, in_quotes = "", True, False
        for token in tokens:
            is_tail = len(token) > 1 and token[0] in "'-"
            closes = token in _NO_SPACE_BEFORE or (token == '"' and in_quotes)
            text += token if glue_next or is_tail or closes else f" {token}"
            in_quotes ^= token == '"'
            glue_next = token in _NO_SPACE_AFTER or (token == '"' and in_quotes)
        return text


def to_simplified(text: str) -> str:
    """Traditional Chinese characters to Simplified; everything else is kept."""
    return _converter("t2s")(text)


def count_scripts(texts: Sequence[str]) -> tuple[int, int]:
    """How many texts have Traditional characters, and how many others have Simplified ones."""
    others = [text for text in texts if to_simplified(text) == text]
    return len(texts) - len(others), sum(_converter("s2t")(text) != text for text in others)


@cache
def _converter(direction: str) -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC(direction).convert


@cache
def _word_pattern() -> Any:
    import regex  # unlike re, its \w takes combining marks, so Hindi words stay whole

    return regex.compile(_WORD, regex.VERBOSE)
