"""Scores, always from the totals of a whole corpus."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from course_lib.backend import tf
from course_lib.batching import SentenceBatches, StreamWindows
from course_lib.data import group_references
from course_lib.data.split import Pair
from course_lib.errors import CourseError
from course_lib.models import Decoder, LanguageModel, TextModel, Translator
from course_lib.models.cache import Window, cached_perplexity
from course_lib.models.decoding import MAX_SOURCE
from course_lib.progress import note
from course_lib.training.bleu import bootstrap_translations
from course_lib.training.losses import cross_entropy

IDS, MASK = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None], tf.float32)


def stream_perplexity(network: LanguageModel, ids: np.ndarray) -> Callable[[], float]:
    """A function that scores `ids` as one stream, with the weights of the moment."""
    read = _reader(network, ids)
    return lambda: float(np.exp(sum(w.losses.sum(dtype=float) for w in read()) / (len(ids) - 1)))


def _reader(network: LanguageModel, ids: np.ndarray) -> Callable[[], Iterator[Window]]:
    windows = StreamWindows(ids, batch_size=1, window=500, keep_tail=True)

    @tf.function(autograph=False)
    def step(inputs: Any, targets: Any, state: Any) -> Any:
        features, state = network(inputs, state)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(targets, network.logits(features))
        return (features, targets, losses), state

    def read() -> Iterator[Window]:
        state = network.zero_state(1)
        for inputs, targets in windows.validation():
            parts, state = step(inputs, targets, state)
            yield Window(*(np.array(part[0]) for part in parts))

    return read


def pair_perplexity(network: Translator, batches: SentenceBatches) -> Callable[[], float]:
    """A function that scores the targets of `batches`, with the weights of the moment."""

    @tf.function(input_signature=[IDS, MASK, IDS, MASK], autograph=False)
    def totals(source: Any, source_mask: Any, target: Any, target_mask: Any) -> Any:
        logits = network(source, source_mask, target)
        return tf.stack([cross_entropy(logits, target, target_mask), tf.reduce_sum(target_mask)])

    def perplexity() -> float:
        loss, tokens = np.array([totals(*batch) for batch in batches.validation()], float).sum(0)
        return float(np.exp(loss / tokens))

    return perplexity


def evaluate(
    model: TextModel,
    examples: Sequence[str] | Sequence[Pair],
    *,
    beam: int = 1,
    alpha: float = 1.0,
    against: TextModel | None = None,
    cache: bool = False,
) -> dict[str, Any]:
    """Score a language model on lines, or a translator on pairs, each distinct source once.

    `against` is a second translator, whose scores and p-values are returned under that key.
    `cache` adds a language model's `cached_perplexity`, which adapts to the text as it reads.
    """
    rows: Sequence[Any] = examples
    if not isinstance(network := model.network, LanguageModel):
        if cache:
            raise CourseError("The cache is for language models, and this is a translator.")
        return _score_translators([model, *filter(None, [against])], rows, beam, alpha)
    if beam != 1 or alpha != 1 or against:
        what = "A paired test" if against else "A beam search"
        raise CourseError(f"{what} is for translators; a language model is scored without one.")
    ids = model.codecs["text"].stream(rows)
    scores = {"parameters": network.count_params(), "perplexity": stream_perplexity(network, ids)()}
    if cache:
        scores["cached_perplexity"] = cached_perplexity(_reader(network, ids)())
    return scores


def _score_translators(
    models: list[TextModel], pairs: Sequence[Pair], beam: int, alpha: float
) -> dict[str, Any]:
    decoders = [Decoder(model, beam=beam, alpha=alpha) for model in models]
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
