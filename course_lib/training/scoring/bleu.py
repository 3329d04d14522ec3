"""BLEU and chrF from sacreBLEU, with its bootstrap intervals and paired test."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import PairedTest

from course_lib.arguments import as_list
from course_lib.data.tokeniser import Tokeniser, to_simplified
from course_lib.data.writing_systems import is_chinese, is_unspaced
from course_lib.errors import CourseError

References = Sequence[Sequence[str]]
_CHINESE = Tokeniser("char", simplify=True)


def score_translations(
    outputs: Sequence[str], references: References, tokeniser: Tokeniser = _CHINESE
) -> dict[str, Any]:
    """Return `bleu`, `chrf` and BLEU's `signature`. `references[i]` lists those of sentence i.

    `tokeniser` is the target language's: references get its case and script, and nothing else.
    BLEU's own tokeniser follows from the references' script, whatever the model's unit.
    """
    outputs = as_list(outputs)
    metrics, streams = _prepare([outputs], references, tokeniser)
    scores = {name: metric.corpus_score(outputs, streams).score for name, metric in metrics.items()}
    return {**scores, "signature": str(metrics["bleu"].get_signature())}


def bootstrap_translations(
    systems: Sequence[Sequence[str]], references: References, tokeniser: Tokeniser = _CHINESE
) -> list[dict[str, Any]]:
    """Return `score_translations` of each system's outputs, with the margins of 1,000 resamplings.

    `bleu_margin` and `chrf_margin` are half the width of a 95% interval. Each system after the
    first also has `bleu_p` and `chrf_p`: the p-values of a paired test against the first.
    """
    systems = [as_list(outputs) for outputs in as_list(systems)]
    metrics, streams = _prepare(systems, references, tokeniser)
    named: list[tuple[str, Sequence[str]]]
    named = [(str(number), outputs) for number, outputs in enumerate(systems)]
    signatures, table = PairedTest(named, metrics, streams, test_type="bs")()
    columns: list[Any] = [table[title] for title in signatures]  # a result for each system
    rows = []
    for number, outputs in enumerate(systems):
        row: dict[str, Any] = {}
        for name, column in zip(metrics, columns, strict=True):
            result = column[number]
            row[name] = result.score
            row[f"{name}_margin"] = float(result.ci)
            if result.p_value is not None:
                # sacreBLEU counts resamplings that differ by strictly more than the whole set does,
                # so it would give two identical systems its smallest p-value.
                row[f"{name}_p"] = 1.0 if outputs == systems[0] else result.p_value
        rows.append({**row, "signature": str(signatures["BLEU"])})
    return rows


def _prepare(
    systems: Sequence[Sequence[str]], references: References, tokeniser: Tokeniser
) -> tuple[dict[str, Metric], list[tuple[str, ...]]]:
    """Check the input. Returns sacreBLEU's metrics, and the references in its layout."""
    for outputs in systems or [[]]:
        if not outputs or len(outputs) != len(references):
            raise CourseError(f"There are {len(outputs)} outputs for {len(references)} sentences.")
    if any(isinstance(group, str) or not group for group in references):
        raise CourseError("Each sentence needs a list of one or more references.")
    if tokeniser.simplify:
        references = [[to_simplified(text) for text in group] for group in references]
    firsts = [group[0] for group in references]
    tokenize = "13a"  # sacreBLEU's usual rule, for languages with spaces between words
    if is_unspaced(firsts):
        tokenize = "zh" if is_chinese(firsts) else "char"
    metrics = {
        "bleu": BLEU(lowercase=tokeniser.lowercase, tokenize=tokenize, force=True),
        "chrf": CHRF(lowercase=tokeniser.lowercase),
    }
    # sacreBLEU wants all first references, then all second ones, with None where there is none.
    return metrics, list(zip_longest(*references))
