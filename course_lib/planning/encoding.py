"""A corpus as the ids that a recipe will train on."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from course_lib.data import Codec, Corpus, Vocabulary
from course_lib.data.vocabulary import EOS
from course_lib.errors import CourseError
from course_lib.planning.presets import Recipe

Sentences = list[list[int]]
_MOST_VALIDATED = 4000  # pairs or lines: more would slow training, and choose no better


@dataclass(frozen=True)
class Encoded:
    """`train` and `valid` have a list of sentences for each side. `length` is the limit used."""

    codecs: dict[str, Codec]
    train: list[Sentences]
    valid: list[Sentences]
    length: int

    def lengths(self) -> np.ndarray:
        """[sides, training examples], in ids with `<eos>`."""
        return np.array([[len(ids) for ids in side] for side in self.train], np.int64)


def encode(corpus: Corpus, recipe: Recipe) -> Encoded:
    if len(corpus.tokenisers) != len(recipe.max_sizes):
        raise CourseError("A language model trains on lines of text, and a translator on pairs.")
    held = corpus.splits.valid
    held = (
        held[:: 1 + (len(held) - 1) // _MOST_VALIDATED]
        if corpus.parallel and held
        else held[:_MOST_VALIDATED]
    )
    codecs, train, valid = {}, [], []
    for side, name in enumerate(["source", "target"] if corpus.parallel else ["text"]):
        tokeniser = corpus.tokenisers[side]
        texts, held_texts = (
            [row[side] for row in part] if corpus.parallel else part
            for part in (corpus.splits.train, held)
        )
        sentences = [tuple(map(sys.intern, tokeniser.split(text))) for text in texts]
        if corpus.vocabularies:
            vocabulary = corpus.vocabularies[side]
        else:
            options: dict[str, Any] = {"specials": [EOS]} if corpus.name == "ptb" else {}
            options.update(max_size=recipe.max_sizes[side], min_count=recipe.min_count)
            vocabulary = Vocabulary.build(sentences, **options)
        codecs[name] = codec = Codec(tokeniser, vocabulary)
        train.append([codec.encode_tokens(tokens) for tokens in sentences])
        valid.append([codec.encode(text) for text in held_texts])
    length = recipe.length
    if recipe.longest and train[0]:
        longer = [max(map(len, sides)) for sides in zip(*train, strict=True)]
        length = int(np.clip(np.ceil(np.percentile(longer, 98)), length, recipe.longest))
    return Encoded(codecs, train, valid, length)
