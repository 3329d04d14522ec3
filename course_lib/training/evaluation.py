"""Scores, always from the totals of a whole corpus."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from course_lib.backend import tf
from course_lib.batching import SentenceBatches, StreamWindows
from course_lib.data import Tokeniser, group_references, to_simplified
from course_lib.data.scripts import is_chinese, is_unspaced
from course_lib.data.split import Pair
from course_lib.errors import CourseError
from course_lib.models import Decoder, LanguageModel, TextModel, Translator
from course_lib.models.decoding import MAX_SOURCE
from course_lib.progress import note
from course_lib.training.losses import cross_entropy

IDS, MASK = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None], tf.float32)
_CHINESE = Tokeniser("char", simplify=True)


def stream_perplexity(network: LanguageModel, ids: np.ndarray) -> Callable[[], float]:
    """A function that scores `ids` as one stream, with the weights of the moment."""
    windows = StreamWindows(ids, batch_size=1, window=500, keep_tail=True)

    @tf.function(autograph=False)
    def window_loss(inputs: Any, targets: Any, state: Any) -> Any:
        features, state = network(inputs, state)
        return cross_entropy(network.logits(features), targets), state

    def perplexity() -> float:
        total, state = 0.0, network.zero_state(1)
        for inputs, targets in windows.validation():
            loss, state = window_loss(inputs, targets, state)
            total += float(loss)
        return float(np.exp(total / (len(ids) - 1)))

    return perplexity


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


def score_translations(
    outputs: Sequence[str], references: Sequence[Sequence[str]], tokeniser: Tokeniser = _CHINESE
) -> dict[str, Any]:
    """`bleu`, `chrf` and BLEU's `signature`. `references[i]` lists the translations of sentence i.

    `tokeniser` is the target language's: references get its case and script, and nothing else.
    BLEU's own tokeniser follows from the references' script, whatever the model's unit.
    """
    if not outputs or len(outputs) != len(references):
        raise CourseError(f"There are {len(outputs)} outputs for {len(references)} sentences.")
    if any(isinstance(group, str) or not group for group in references):
        raise CourseError("Each sentence needs a list of one or more references.")
    if tokeniser.simplify:
        references = [[to_simplified(text) for text in group] for group in references]
    # sacreBLEU wants all first references, then all second ones, with None where there is none.
    streams = list(zip_longest(*references))
    firsts = [group[0] for group in references]
    tokenize = "13a" if not is_unspaced(firsts) else "zh" if is_chinese(firsts) else "char"
    bleu = BLEU(lowercase=tokeniser.lowercase, tokenize=tokenize, force=True)
    return {
        "bleu": bleu.corpus_score(outputs, streams).score,
        "chrf": CHRF(lowercase=tokeniser.lowercase).corpus_score(outputs, streams).score,
        "signature": str(bleu.get_signature()),
    }


def evaluate(
    model: TextModel, examples: Sequence[str] | Sequence[Pair], *, beam: int = 1, alpha: float = 1.0
) -> dict[str, Any]:
    """Score a language model on lines, or a translator on pairs, each distinct source once."""
    network, codecs = model.network, model.codecs
    rows: Sequence[Any] = examples
    if isinstance(network, LanguageModel):
        if beam != 1:
            raise CourseError("A beam is for translators; a language model is scored without one.")
        scores = {"perplexity": stream_perplexity(network, codecs["text"].stream(rows))()}
    else:
        references = group_references(rows)
        too_long = {s for s in references if len(codecs["source"].encode(s)) - 1 > MAX_SOURCE}
        if too_long:
            note(f"{len(too_long):,} sources are over {MAX_SOURCE} tokens, and score as blank.")
        outputs = Decoder(model, beam=beam, alpha=alpha).translate(
            ["" if s in too_long else s for s in references]
        )
        scores = score_translations(outputs, list(references.values()), codecs["target"].tokeniser)
    return {"parameters": network.count_params(), **scores}
