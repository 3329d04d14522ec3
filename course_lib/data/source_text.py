"""Text to translate, put in the form that the translator had in training."""

import re
import unicodedata
from itertools import pairwise

from course_lib.data.tokeniser import INVISIBLE
from course_lib.data.vocabulary import Codec

# Each sign, and one that people type for it.
_LOOK_ALIKES = dict(zip("’‘‚“”„？！，：；'?!", "'''\"\"\"?!,:;’？！", strict=True))
_SPECIAL_TOKEN = re.compile(r"<\w+>")  # such as <eos> or <0xE2>
_TITLE = re.compile(r"\W*(mrs?|ms|dr|prof|mt|st|jr|sr|vs|etc|inc|ltd|co)\.", re.IGNORECASE)
_INITIALS = re.compile(r"\W*((\w\.){2,}|[A-HJ-Z]\.)")  # "I." is a word


class SourceCleaner:
    """Rewrites the white space, signs and capitals that a source's vocabulary does not fit.

    A vocabulary lists common tokens first, so it shows which of two forms training had more of.
    """

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        tokens = [token for token in codec.vocabulary.tokens if not _SPECIAL_TOKEN.fullmatch(token)]
        self._ranks = {char: rank for rank, char in enumerate(dict.fromkeys("".join(tokens)))}

    def clean(self, text: str) -> str:
        """`text` without extra spaces, with the usual signs, and not all in capitals."""
        text = self._codec.tokeniser.as_asked(text.translate(INVISIBLE))
        text = text.translate({ord(char): self._usual_form(char) for char in set(text)})
        if self._rank("”") < self._rank('"'):
            text = re.sub(r'"(.*?)"', r"“\1”", text)
        words = [word for word in text.strip().split(" ") if word]
        if text.isupper() and self._rank(text.lower()) < self._rank(text):
            words = self._in_ordinary_case(words)
        return " ".join(words)

    def _rank(self, text: str) -> int:
        """The sum of the characters' places in the vocabulary. An unlisted one comes last."""
        return sum(self._ranks.get(char, len(self._ranks)) for char in text)

    def _usual_form(self, char: str) -> str:
        if char in _LOOK_ALIKES:
            return min(char, _LOOK_ALIKES[char], key=self._rank)
        if char.lower() in self._ranks or char in self._ranks:
            return char
        if char.isspace():
            return " "
        plain = unicodedata.normalize("NFKC", char)  # such as "fi" for its ligature
        return plain if all(part in self._ranks for part in plain) else char

    def _in_ordinary_case(self, words: list[str]) -> list[str]:
        """Give each word the case in which it takes the fewest tokens, so names keep a capital."""
        cased: list[str] = []
        for word in words:
            capitalised = re.sub(r"\w", lambda letter: letter[0].upper(), word.lower(), count=1)
            forms = [word.lower(), capitalised, word]
            if not cased or _ends_sentence(cased[-1]):
                forms = [capitalised, word]
            cased.append(min(forms, key=self._cost))
        return cased

    def _cost(self, word: str) -> tuple[int, int, bool]:
        ids, tokens = self._codec.encode(word), self._codec.vocabulary.tokens
        # "tom" is a subword only because of "tomorrow", which is listed soon after it.
        piece, listed_next = tokens[ids[0]], tokens[ids[0] + 1 : ids[0] + 30]
        is_stem = len(piece) > 3 and any(token.startswith(piece) for token in listed_next)
        return len(self._codec.unknown(word)), len(ids), is_stem


def split_sentences(text: str) -> list[str]:
    """The sentences of an English text. Those within one pair of quotes stay together."""
    sentences: list[str] = []
    words: list[str] = []
    in_quotes = False
    for word, following in pairwise([*text.split(), ""]):
        words.append(word)
        in_quotes ^= word.count('"') % 2 == 1
        runs_on = word.endswith(('"', ")")) and following[:1].islower()  # "Why?" he asked.
        if not following or (_ends_sentence(word) and not in_quotes and not runs_on):
            sentences.append(" ".join(words))
            words = []
    return sentences


def _ends_sentence(word: str) -> bool:
    if _TITLE.fullmatch(word) or _INITIALS.fullmatch(word) or word.endswith("..."):
        return False
    return word.rstrip("\"')").endswith((".", "!", "?"))
