"""What `course evaluate` reports, for either kind of model."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib.data.split import Pair, group_references
from course_lib.data.vocabulary import EOS, UNK, Codec
from course_lib.errors import CourseError
from course_lib.limits import MAX_SOURCE
from course_lib.models.options import check_evaluation
from course_lib.models.saved import TextModel
from course_lib.models.search import Decoder, is_too_long
from course_lib.progress import note
from course_lib.training.scoring.bleu import bootstrap_translations
from course_lib.training.scoring.examples import clean_examples, count_overlap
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
    If the model is known to have trained on some of the text, `overlap` counts those lines.
    """
    check_evaluation(model.codecs, beam, alpha, max_length, against is not None, cache)
    rows = clean_examples(model, examples)
    if model.translates:
        models = [model, against] if against else [model]
        decoders = [Decoder(m, beam=beam, alpha=alpha, max_length=max_length) for m in models]
        return _score_translators(models, decoders, rows)
    return _score_language_model(model, rows, cache)


def _score_language_model(model: TextModel, lines: list[str], cache: bool) -> dict[str, float]:
    network, codec = model.network, model.codecs["text"]
    ids = codec.stream(lines)
    if cache:
        read = stream_reader(network, ids)
        perplexity, cached_perplexity = perplexities(read())
    else:
        perplexity = stream_perplexity(network, ids)()
    scores = {
        "parameters": network.count_params(),
        "perplexity": perplexity,
        "bits_per_byte": _bits_per_byte(codec, lines, ids, perplexity),
    }
    if cache:
        scores["cached_perplexity"] = cached_perplexity
    return scores | count_overlap(model, lines, "the model")


def _bits_per_byte(codec: Codec, lines: list[str], ids: np.ndarray, perplexity: float) -> float:
    """Divide the model's bits by the UTF-8 bytes that its tokens spell, and one for each line."""
    unknown = np.mean(ids == codec.vocabulary[UNK]) if UNK in codec.vocabulary else 0
    if unknown >= 0.0005:
        note(
            f"{unknown:.1%} of the tokens are {UNK}, which spells nothing, "
            "so bits per byte are low."
        )
    # The first token is not predicted, so it counts in neither the bits nor the bytes.
    bits = (len(ids) - 1) * math.log2(perplexity)
    first_bytes = 1 if ids[0] == codec.vocabulary[EOS] else len(codec.decode(ids[:1]).encode())
    spelt = (codec.tokeniser.join(codec.tokeniser.split(line)) for line in lines)
    size = sum(len(line.encode()) + 1 for line in spelt) - first_bytes
    return bits / max(size, 1)


def _score_translators(
    models: list[TextModel], decoders: list[Decoder], pairs: Sequence[Pair]
) -> dict[str, Any]:
    """The first model's scores, with those of a second one under `against`."""
    tokenisers = [model.codecs["target"].tokeniser for model in models]
    if len({(tokeniser.lowercase, tokeniser.simplify) for tokeniser in tokenisers}) > 1:
        raise CourseError(
            "The two models write different case or script (--lowercase, --simplify), "
            "so no one set of references is fair to both."
        )
    references = group_references(pairs)  # of each distinct source
    systems = []
    for decoder in decoders:
        too_long = {source for source in references if is_too_long(decoder.read(source))}
        if too_long:
            note(f"{len(too_long):,} sources are over {MAX_SOURCE} tokens, and score as blank.")
        sources = ["" if source in too_long else source for source in references]
        systems.append(decoder.translate(sources))
    rows = bootstrap_translations(systems, list(references.values()), tokenisers[0])
    distinct = [(source, targets[0]) for source, targets in references.items()]
    scores = {"parameters": models[0].network.count_params(), **rows[0]}
    scores |= count_overlap(models[0], distinct, "the model")
    if len(models) == 2:
        scores["against"] = {"parameters": models[1].network.count_params(), **rows[1]}
        scores["against"] |= count_overlap(models[1], distinct, "the second model")
    return scores
