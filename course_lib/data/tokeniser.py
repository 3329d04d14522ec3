"""Raw text to tokens and back. A model's tokenisers are saved with it, so `split` never changes."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, get_args

from course_lib.data import subwords
from course_lib.errors import CourseError

Unit = Literal["word", "subword", "char", "space"]

_STRAIGHT_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
INVISIBLE = str.maketrans("", "", "\ufeff\u200b\u00ad")
_WORD = r"""
    <unk>                   # the marker that ready-made corpora use
  | \d+(?:[.,:]\d+)+        # 3.14  1,000  2:30
  | (?<=\w)['-]\w+          # the tail of don't or T-shirt
  | \w+
  | \S                      # any other sign, alone
"""
_CHARACTER = re.compile("<unk>|.")
_CLOSING = r"[%…\p{Terminal_Punctuation}\p{Close_Punctuation}]"
_OPENING = r"[¿¡$\p{Open_Punctuation}]"
_QUOTES = {'"': '"', "«": "»", "»": "«", "‹": "›", "›": "‹"}  # what opens, and what then closes


@dataclass(frozen=True)
class Tokeniser:
    """How one language is cut into tokens.

    `unit` is "word" (punctuation stands apart), "subword", "char" (a space is a token too), or
    "space" for text that is already tokenised, like PTB.
    """

    unit: Unit = "word"
    lowercase: bool = False
    simplify: bool = False  # turn Traditional Chinese into Simplified
    spaces: bool = True  # if not, "char" drops them, as suits Chinese that is already cut up
    keep_layout: bool = False  # "char" keeps indents and runs of spaces
    subwords: bytes | None = field(default=None, repr=False)  # learnt by `Codec.build`

    def __post_init__(self) -> None:
        if self.unit not in get_args(Unit):
            raise CourseError(
                f"A tokeniser's unit is word, subword, char or space, not {self.unit!r}."
            )

    @property
    def exact(self) -> bool:
        """Whether white space is text like any other, so that indents and blank lines are kept."""
        return self.unit == "subword" or self.keep_layout

    def as_asked(self, text: str) -> str:
        """Apply `lowercase`, `simplify` and Unicode's NFC, and change nothing else."""
        if self.lowercase:
            text = text.lower()
        if self.simplify:
            text = to_simplified(text)
        return unicodedata.normalize("NFC", text)

    def normalise(self, text: str) -> str:
        """`as_asked`, and unless `exact`, also drop invisible characters and extra spaces."""
        if self.exact:
            return self.as_asked(text)
        text = text.translate(INVISIBLE)
        if self.unit == "word":
            text = text.translate(_STRAIGHT_QUOTES)
        return " ".join(self.as_asked(text).split())

    def split(self, text: str) -> list[str]:
        """The tokens of the normalised text."""
        text = self.normalise(text)
        if self.unit == "word":
            return _pattern(_WORD).findall(text)
        if self.unit == "subword":
            if self.subwords is None:
                raise CourseError("Subwords must first be learnt from a text, by Codec.build.")
            return subwords.split(self.subwords, text)
        if self.keep_layout:  # a vocabulary file cannot hold a line ending
            return list(text.replace("\r", " ").replace("\n", " "))
        if self.unit == "char":
            return _CHARACTER.findall(text if self.spaces else text.replace(" ", ""))
        return text.split()

    def join(self, tokens: Iterable[str]) -> str:
        """Tokens back to text. For words, the spaces around punctuation are a best guess."""
        if self.unit == "subword":
            return subwords.join(tokens)
        if self.unit == "word":
            return _join_words(tokens)
        return "".join(tokens) if self.unit == "char" else " ".join(tokens)


def units_by_side(unit: str | None, sides: int) -> list[Any]:
    """The unit of each side, from a `--unit` such as "word" or "word,char". None if not given."""
    if not unit:
        return [None] * sides
    units = unit.split(",")
    if len(units) > sides:
        raise CourseError(f"--unit takes one unit for each side, so not {unit!r}.")
    return units * sides if len(units) == 1 else units


def to_simplified(text: str) -> str:
    """Traditional Chinese characters to Simplified; everything else is kept."""
    return _converter("t2s")(text)


def count_scripts(texts: Sequence[str]) -> tuple[int, int]:
    """How many texts have Traditional characters, and how many others have Simplified ones."""
    others = [text for text in texts if to_simplified(text) == text]
    return len(texts) - len(others), sum(_converter("s2t")(text) != text for text in others)


def _join_words(tokens: Iterable[str]) -> str:
    """Put a space between tokens, except after an opening sign or before a closing one."""
    text = ""
    after_opening = True  # so that the text does not begin with a space
    awaited_quotes: list[str] = []  # those that will close the quotes now open
    for token in tokens:
        is_tail = len(token) > 1 and token[0] in "'-"  # as in don|'t
        closes = bool(_pattern(_CLOSING).fullmatch(token))
        opens = bool(_pattern(_OPENING).fullmatch(token))
        if token in awaited_quotes:
            awaited_quotes.remove(token)
            closes = True
        elif token in _QUOTES:
            awaited_quotes.append(_QUOTES[token])
            opens = True
        text += token if after_opening or is_tail or closes else f" {token}"
        after_opening = opens
    return text


@cache
def _converter(direction: str) -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC(direction).convert


@cache
def _pattern(pattern: str) -> re.Pattern[str]:
    import regex  # unlike re, its \w takes combining marks, so Hindi words stay whole

    return regex.compile(pattern, regex.VERBOSE)
