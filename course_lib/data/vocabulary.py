"""Tokens to ids and back, and the two file formats that store them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from course_lib.arguments import as_list, require_known, require_positive
from course_lib.batching.ids import Sentences, join
from course_lib.data import subwords
from course_lib.data.reading.textfile import read_lines, write_lines
from course_lib.data.tokeniser import Tokeniser
from course_lib.errors import CourseError
from course_lib.files import PathLike, as_path

UNK, SOS, EOS = "<unk>", "<sos>", "<eos>"
SPECIALS = (UNK, SOS, EOS)
_WITH_COUNT = re.compile(r"\S+[ \t]+-?\d[\d.]*| *\d+[ \t]+\S+")  # "the 50770" or "50770 the"


class Vocabulary:
    """A list of distinct tokens. A token's id is its position, and its line in the file from 0."""

    def __init__(self, tokens: Iterable[str], *, name: str = "The vocabulary") -> None:
        self.tokens = tuple(tokens)
        self._ids: dict[str, int] = {}
        for i, token in enumerate(self.tokens):
            if not token or "\n" in token or "\r" in token:
                raise CourseError(f"{name} has an empty or broken token on line {i + 1}.")
            if token in self._ids:
                lines = f"lines {self._ids[token] + 1} and {i + 1}"
                raise CourseError(f"{name} lists {token!r} twice: {lines}.")
            self._ids[token] = i
        if EOS not in self._ids:
            raise CourseError(f"{name} does not list {EOS}, which ends every sentence.")

    @classmethod
    def build(
        cls,
        sentences: Iterable[Iterable[str]],
        *,
        specials: Sequence[str] = SPECIALS,
        max_size: int | None = None,
        min_count: int = 1,
    ) -> "Vocabulary":
        """Special tokens first, then by falling count; ties are ordered by the token itself."""
        specials = as_list(specials)
        if max_size is not None and max_size < len(specials):
            raise CourseError(f"A size of {max_size} cannot hold {len(specials)} special tokens.")
        counts = Counter(token for sentence in sentences for token in _as_tokens(sentence))
        kept = [t for t, count in counts.items() if count >= min_count and t not in specials]
        kept.sort(key=lambda token: (-counts[token], token))
        return cls([*specials, *kept][:max_size])

    @classmethod
    def load(cls, path: PathLike) -> "Vocabulary":
        """Read one token from each line. Spaces after it are dropped, but a space can be one."""
        tokens = [line.rstrip(" \t") or line[:1] for line in read_lines(as_path(path))]
        while tokens and not tokens[-1]:  # an editor may leave blank lines at the end
            tokens.pop()
        words = [token for token in tokens if token not in SPECIALS]
        counted = [word for word in words if _WITH_COUNT.fullmatch(word)]
        if len(counted) > len(words) / 2:
            raise CourseError(
                f"{path} has a number beside each token, as in {counted[0]!r}; "
                "leave only the tokens, one on each line, in the order of their ids."
            )
        return cls(tokens, name=str(path))

    def save(self, path: PathLike) -> None:
        write_lines(path, self.tokens)

    def __iter__(self) -> Iterator[str]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def __contains__(self, token: str) -> bool:
        return token in self._ids

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and self.tokens == other.tokens

    def __getitem__(self, token: str) -> int:
        """The id of `token`, or of `<unk>` if it is not listed."""
        if not isinstance(token, str):
            raise CourseError(
                f"A token is a string, not {token!r}; the token of id i is vocabulary.tokens[i]."
            )
        if token in self._ids:
            return self._ids[token]
        if UNK not in self._ids:
            raise CourseError(f"The vocabulary has neither {token!r} nor {UNK}.")
        return self._ids[UNK]

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """The ids of a sentence, ending in `<eos>`."""
        return [self[token] for token in _as_tokens(tokens)] + [self._ids[EOS]]

    def decode(self, ids: Iterable[int]) -> list[str]:
        """The tokens of a sentence, up to its first `<eos>`."""
        tokens = []
        for i in ids:
            if not 0 <= i < len(self):
                raise CourseError(f"Id {i} is outside a vocabulary of {len(self)} tokens.")
            if self.tokens[i] == EOS:
                break
            tokens.append(self.tokens[i])
        return tokens


@dataclass(frozen=True)
class Codec:
    """The whole text pipeline of one language: a tokeniser and its vocabulary.

    A token that is not listed is tried in lower case before it becomes `<unk>`. PTB needs that:
    users type capitals, but lower-casing everything would lose its token `N`. For text
    that came tokenised, it is then tried as words, since users type "test." and not "test .".
    """

    tokeniser: Tokeniser
    vocabulary: Vocabulary

    @classmethod
    def build(
        cls,
        tokeniser: Tokeniser,
        texts: Iterable[str],
        *,
        specials: Sequence[str] = SPECIALS,
        max_size: int | None = None,
        min_count: int = 1,
        **misspelt: object,
    ) -> "Codec":
        """Build the vocabulary from training `texts`. Subwords take only the option `max_size`."""
        require_known(misspelt, ["specials", "max_size", "min_count"], "option")
        if max_size is not None:
            require_positive(max_size=max_size)
        texts = as_list(texts)
        if tokeniser.unit == "subword":
            if min_count != 1 or tuple(specials) != SPECIALS:
                raise CourseError("Subwords take neither min_count nor specials; give max_size.")
            normalised = [tokeniser.normalise(text) for text in texts]
            model = subwords.learn(normalised, max_size or subwords.DEFAULT_SIZE)
            return cls(replace(tokeniser, subwords=model), Vocabulary(subwords.pieces(model)))
        vocabulary = Vocabulary.build(
            map(tokeniser.split, texts), specials=specials, max_size=max_size, min_count=min_count
        )
        return cls(tokeniser, vocabulary)

    def encode(self, text: str) -> list[int]:
        return self.encode_tokens(self.tokeniser.split(text))

    def encode_tokens(self, tokens: Iterable[str]) -> list[int]:
        return self.vocabulary.encode(self._respell(_as_tokens(tokens)))

    def stream(self, lines: Iterable[str]) -> NDArray[np.int32]:
        """The ids of all lines, end to end, as one int32 array."""
        return np.fromiter((i for line in as_list(lines) for i in self.encode(line)), np.int32)

    def decode(self, ids: Iterable[int]) -> str:
        return self.tokeniser.join(self.vocabulary.decode(ids))

    def unknown(self, text: str) -> list[str]:
        """The distinct tokens of `text` that will be read as `<unk>`."""
        distinct = dict.fromkeys(self.tokeniser.split(text))
        return [token for token in distinct if not self._all_listed(self._respell([token]))]

    def unwritable(self) -> list[int]:
        """The ids that a model should never write: `<unk>`, `<sos>`, and control bytes but tab."""
        tokens = [UNK, SOS]
        if self.tokeniser.subwords:
            tokens += [f"<0x{byte:02X}>" for byte in range(32) if chr(byte) != "\t"]
        return [self.vocabulary[token] for token in tokens if token in self.vocabulary]

    def _respell(self, tokens: Iterable[str]) -> Iterator[str]:
        """Each token as it is, or in lower case, or cut into words: the first that is listed."""
        for token in tokens:
            if token in self.vocabulary:
                yield token
            elif token.lower() in self.vocabulary or self.tokeniser.unit != "space":
                yield token.lower()
            else:
                words = Tokeniser().split(token)
                words = list(self._respell(words)) if len(words) > 1 else []
                if words and self._all_listed(words):
                    yield from words
                else:
                    yield token.lower()

    def _all_listed(self, tokens: Iterable[str]) -> bool:
        return all(token in self.vocabulary for token in tokens)


def _as_tokens(sentence: Iterable[str]) -> Iterable[str]:
    """Refuse a string, which a loop would take letter by letter."""
    if isinstance(sentence, str):
        raise CourseError(
            f"A sentence here is a list of tokens, not a string such as {sentence[:40]!r}; "
            "split it first, or use a Codec, which takes text."
        )
    return sentence


def write_ids(path: PathLike, sentences: Sentences) -> None:
    """Write lists, arrays or tensors of ids: one sentence per line, ids separated by spaces."""
    ids, lengths = join(sentences)
    fields = map(str, ids.tolist())
    write_lines(path, (" ".join(islice(fields, length)) for length in lengths.tolist()))


def read_ids(path: PathLike, vocabulary: Vocabulary) -> list[list[int]]:
    """Read an id file, checking that it can belong to `vocabulary`."""
    lines = read_lines(as_path(path))
    while lines and not lines[-1].strip():
        lines.pop()
    return [parse_ids(line, vocabulary, f"{path}, line {i}") for i, line in enumerate(lines, 1)]


def parse_ids(line: str, vocabulary: Vocabulary, where: str) -> list[int]:
    """The ids on one line of an id file. `where` is what a message calls the line."""
    ids = []
    for field in line.split():
        is_number = field.isascii() and field.isdecimal() and len(field) < 10
        if not is_number or int(field) >= len(vocabulary):
            last = len(vocabulary) - 1
            raise CourseError(f"{where}: {field[:20]!r} is not an id from 0 to {last}.")
        ids.append(int(field))
    if not ids or ids[-1] != vocabulary[EOS]:
        raise CourseError(f"{where}, does not end in {vocabulary[EOS]} ({EOS}).")
    return ids
