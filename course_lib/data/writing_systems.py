"""Which writing system a text is in."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

# Japanese mixes kana with Chinese characters on every line, so they count as one script.
_CJK = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "HALFWIDTH")
_UNSPACED = {"Chinese or Japanese", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"}


def main_script(text: str) -> str | None:
    """The script of most of the letters, such as "Latin". Any unspaced script outweighs others."""
    if text.isascii():
        has_letters = text.lower() != text.upper()
        return "Latin" if has_letters else None
    counts = Counter(filter(None, map(_script, text)))
    return max(counts, key=lambda script: (script in _UNSPACED, counts[script]), default=None)


def is_unspaced(texts: Iterable[str]) -> bool:
    """Whether a third of the letters are from scripts that put no spaces between words."""
    characters = Counter("".join(texts))
    letters = sum(count for char, count in characters.items() if _script(char))
    unspaced = sum(count for char, count in characters.items() if _script(char) in _UNSPACED)
    return unspaced > letters / 3


def is_chinese(texts: Iterable[str]) -> bool:
    """Whether the unspaced letters are nearly all Chinese characters, and not kana or Thai."""
    characters = Counter("".join(texts))
    unspaced = {char: count for char, count in characters.items() if _script(char) in _UNSPACED}
    chinese = [n for char, n in unspaced.items() if unicodedata.name(char).startswith("CJK")]
    return sum(chinese) > 0.9 * sum(unspaced.values())


@cache
def _script(char: str) -> str | None:
    name = unicodedata.name(char, "").removeprefix("FULLWIDTH ")
    if not char.isalpha() or not name:
        return None
    return "Chinese or Japanese" if name.startswith(_CJK) else name.split()[0].title()
