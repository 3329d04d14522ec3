"""What `course evaluate` reports, for either kind of model."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib.arguments import as_list
from course_lib.data import Codec, group_references
from course_lib.data.split import Pair
from course_lib.data.vocabulary import EOS, UNK
from course_lib.errors import CourseError
from course_lib.limits import MAX_SOURCE
from course_lib.models import Decoder, TextModel
from course_lib.progress import note
from course_lib.training.scoring.bleu import bootstrap_translations
from course_lib.training.scoring.neural_cache import perplexities
from course_lib.training.scoring.perplexity import stream_perplexity, stream_reader


def evaluate(
    model: TextModel,
    examples: Sequence[str] | Sequence[Pair],
    *,
    beam: int = 1,
    alpha: float | None = None,
    against: TextModel | None = None,
    cache: bool = False,
    max_length: int | None = None,
) -> dict[str, Any]:
    """Score a language model on lines, or a translator on pairs, each distinct source once.

    `against` is a second translator, whose scores and p-values are returned under that key.
    `cache` adds a language model's `cached_perplexity`, which adapts to the text as it reads.
    """
    rows, network = as_list(examples), model.network
    if model.translates:
        if cache:
            raise CourseError("The cache is for language models, and this is a translator.")
        search = {"beam": beam, "alpha": alpha, "max_length": max_length}
        return _score_translators([model, *filter(None, [against])], rows, **search)
    if beam != 1 or alpha is not None or against or max_length:
        what = "A paired test" if against else "A beam search"
        raise CourseError(f"{what} is for translators; a language model is scored without one.")
    if not all(isinstance(row, str) for row in rows):
        raise CourseError("A language model is scored on lines of text, not on pairs.")
    ids = (codec := model.codecs["text"]).stream(rows)
    if cache:
        plain, cached = perplexities(stream_reader(network, ids)())
    else:
        plain = stream_perplexity(network, ids)()
    scores = {"parameters": network.count_params(), "perplexity": plain}
    scores["bits_per_byte"] = _bits_per_byte(codec, rows, ids, plain)
    return {**scores, "cached_perplexity": cached} if cache else scores


def _bits_per_byte(codec: Codec, lines: list[str], ids: np.ndarray, perplexity: float) -> float:
    """Of the text in UTF-8, with one byte to end each line. The first token is given for free."""
    if UNK in codec.vocabulary and (share := np.mean(ids == codec.vocabulary[UNK])) >= 0.0005:
        note(
            f"{share:.1%} of the tokens are {UNK}, which spells nothing, so bits per byte are low."
        )
    given = len(codec.decode(ids[:1]).encode()) if ids[0] != codec.vocabulary[EOS] else 1
    size = sum(len(line.encode()) + 1 for line in lines) - given
    return (len(ids) - 1) * math.log2(perplexity) / max(size, 1)


def _score_translators(
    models: list[TextModel], pairs: Sequence[Pair], **search: Any
) -> dict[str, Any]:
    decoders = [Decoder(model, **search) for model in models]
    tokenisers = [model.codecs["target"].tokeniser for model in models]
    if len({(tokeniser.lowercase, tokeniser.simplify) for tokeniser in tokenisers}) > 1:
        raise CourseError(
            "The two models write different case or script (--lowercase, --simplify), "
            "so no one set of references is fair to both."
        )
    references, systems = group_references(pairs), []
    for model, decoder in zip(models, decoders, strict=True):
        encode = model.codecs["source"].encode
        if too_long := {source for source in references if len(encode(source)) - 1 > MAX_SOURCE}:
            note(f"{len(too_long):,} sources are over {MAX_SOURCE} tokens, and score as blank.")
        systems.append(decoder.translate(["" if s in too_long else s for s in references]))
    scores = bootstrap_translations(systems, list(references.values()), tokenisers[0])
    first, *others = (
        {"parameters": model.network.count_params(), **row}
        for model, row in zip(models, scores, strict=True)
    )
    return {**first, "against": others[0]} if others else first
