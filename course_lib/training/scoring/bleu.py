"""BLEU and chrF from sacreBLEU, with its bootstrap intervals and paired test."""

from collections.abc import Sequence
from itertools import chain, zip_longest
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

    `tokeniser` is the target language's: outputs and references get its case and Chinese script.
    BLEU's own tokeniser follows from the references' script, whatever the model's unit.
    """
    metrics, [outputs], streams = _prepare([outputs], references, tokeniser)
    scores = {name: metric.corpus_score(outputs, streams).score for name, metric in metrics.items()}
    return {**scores, "signature": str(metrics["bleu"].get_signature())}


def bootstrap_translations(
    systems: Sequence[Sequence[str]], references: References, tokeniser: Tokeniser = _CHINESE
) -> list[dict[str, Any]]:
    """Return `score_translations` of each system's outputs, with the margins of 1,000 resamplings.

    `bleu_margin` and `chrf_margin` are half the width of a 95% interval. Each system after the
    first also has `bleu_p` and `chrf_p`: the p-values of a paired test against the first.
    A p-value does not say which of the two leads; their scores do.
    """
    metrics, systems, streams = _prepare(systems, references, tokeniser)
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
                row[f"{name}_p"] = max(result.p_value, _least_p_value(outputs, systems[0]))
        rows.append({**row, "signature": str(signatures["BLEU"])})
    return rows


def _least_p_value(outputs: Sequence[str], others: Sequence[str]) -> float:
    """The chance that one of two equal systems wins every sentence on which they differ.

    No outcome is rarer than that, though a bootstrap of a few sentences would claim so.
    """
    differing = sum(ours != theirs for ours, theirs in zip(outputs, others, strict=True))
    return min(1.0, 2 * 0.5**differing)


def _prepare(
    systems: Sequence[Sequence[str]], references: References, tokeniser: Tokeniser
) -> tuple[dict[str, Metric], list[list[str]], list[tuple[str, ...]]]:
    """Check the input. Returns sacreBLEU's metrics, the outputs, and references in its layout."""
    texts = [as_list(outputs) for outputs in as_list(systems)]
    for outputs in texts or [[]]:
        _check_layout(outputs, references)
    firsts = [group[0] for group in references]
    if tokeniser.simplify and is_chinese(firsts):
        texts = [[to_simplified(text) for text in outputs] for outputs in texts]
        references = [[to_simplified(text) for text in group] for group in references]
    tokenize = "13a"  # sacreBLEU's usual rule, for languages with spaces between words
    if is_unspaced(firsts):
        tokenize = "zh" if is_chinese(firsts) else "char"
    metrics = {
        "bleu": BLEU(lowercase=tokeniser.lowercase, tokenize=tokenize, force=True),
        "chrf": CHRF(lowercase=tokeniser.lowercase),
    }
    # sacreBLEU wants all first references, then all second ones, with None where there is none.
    return metrics, texts, list(zip_longest(*references))


def _check_layout(outputs: list[str], references: References) -> None:
    if not outputs or len(outputs) != len(references):
        raise CourseError(f"There are {len(outputs)} outputs for {len(references)} sentences.")
    if any(isinstance(group, str) or not group for group in references):
        raise CourseError("Each sentence needs a list of one or more references.")
    all_strings = all(isinstance(text, str) for text in chain(outputs, *references))
    if not all_strings or sum(map(_are_tokens, outputs, references)) > len(outputs) / 2:
        raise CourseError(
            "An output or a reference is one string, not a list of tokens: the layout is "
            '["a cat sat"] for outputs, and [["a cat sat", "the cat sat"]] for references.'
        )


def _are_tokens(output: str, group: Sequence[str]) -> bool:
    """Whether `group` holds pieces of a sentence like `output`, and not whole references."""
    if output in group or any(" " in text.strip() for text in group):
        return False
    return len({text for text in group if text in output}) >= 2
