"""Warnings that a corpus is not what its owner thinks. Each is a sentence, with line numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from course_lib.arguments import as_list
from course_lib.data import Codec, Corpus, Tokeniser
from course_lib.data.reading.text import Text
from course_lib.data.split import sentence_key
from course_lib.data.tokeniser import count_scripts
from course_lib.data.writing_systems import is_chinese, main_script
from course_lib.progress import at_lines

_BLOCK = 100  # pairs that are tested together for misalignment
_SHIFTS = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5)
_MARKUP = re.compile(r"</\w+>|<br ?/?>|&(nbsp|amp|quot|apos|lt|gt);|\[sound:")
_MOSES = re.compile(r"(^| )&(apos|quot|#91|#93|#124);")
_CUT_UP = re.compile(r"\w@@ |(^| )\u2581\w")  # by subword-nmt, or by SentencePiece
# Characters that stand for none, what Excel leaves of text it cannot save, UTF-8 read as cp1252.
_GARBLED = re.compile("[\ufffd\ue000-\uf7ff]|^[?\\s]{3,}$|Ã[\xa0-\xbfŸ]|â€|ã€|ï¼")


def drops(text: Text) -> list[str]:
    """A sentence for each reason for which the reader dropped lines."""
    return [f"Dropped {at_lines(numbers)}: {reason}." for reason, numbers in text.dropped.items()]


def text_warnings(text: Text, corpus: Corpus) -> Iterator[str]:
    """Warnings about the examples of one of the files of `corpus`, as they were read."""
    yield from drops(text)
    numbers = np.array(text.lines)
    sides = ["source", "target"] if corpus.parallel else ["text"]
    for side, column, tokeniser in zip(sides, text.columns(), corpus.tokenisers, strict=True):
        yield from _not_raw_text(side, column, numbers)
        yield from _mixed_scripts(side, column, numbers, tokeniser)
    if corpus.parallel:
        copied = numbers[[source == target for source, target in text.examples]].tolist()
        if copied:
            yield f"The source and the target are the same on {at_lines(copied)}."
        yield from _misalignment(text)
    elif sum("\t" in line.strip() for line in text.examples) > len(numbers) / 2:
        yield "Most lines have tabs; if this is a table, all its columns are read as one text."


def round_trip_warnings(text: Text, codecs: dict[str, Codec]) -> Iterator[str]:
    """Warn of a side whose tokens do not join into its text again, in a sample of the lines."""
    stride = 1 + len(text.examples) // 5000
    for (side, codec), column in zip(codecs.items(), text.columns(), strict=True):
        tokeniser, sample, changed = codec.tokeniser, column[::stride], []
        for number, line in zip(text.lines[::stride], sample, strict=True):
            before = tokeniser.as_asked(line if tokeniser.spaces else line.replace(" ", ""))
            if tokeniser.unit == "space":  # tokenised text has no layout to lose
                before = " ".join(before.split())
            after = tokeniser.join(tokeniser.split(before))
            if after != before:
                changed.append((number, before, after))
        if changed:
            number, before, after = min(changed, key=lambda change: len(change[1]))
            start = max(0, _first_mismatch(before, after) - 30)
            yield (
                f"The unit {tokeniser.unit} does not give the {side} back on {len(changed):,} of "
                f"{len(sample):,} lines tried: on line {number}, "
                f"{before[start : start + 60]!r} becomes {after[start : start + 60]!r}. "
                "--unit subword keeps all text."
            )


def leaks(corpus: Corpus) -> Iterator[str]:
    """Warn of held-out files whose lines, or sources, are also in the training text."""
    given = [part for part in ("valid", "test") if part in (corpus.texts or {})]
    if not given:
        return
    trained = {sentence_key(as_list(row)[0]) for row in corpus.splits.train} - {""}
    for part in given:
        rows = getattr(corpus.splits, part)
        count = sum(sentence_key(as_list(row)[0]) in trained for row in rows)
        if count:
            yield (
                f"The training text has {count:,} of the {len(rows):,} sentences in --{part}, "
                "which flatters the score."
            )


def _first_mismatch(a: str, b: str) -> int:
    shorter = min(len(a), len(b))
    return next((i for i in range(shorter) if a[i] != b[i]), shorter)


def _not_raw_text(side: str, column: Sequence[str], numbers: np.ndarray) -> Iterator[str]:
    def has(pattern: re.Pattern[str]) -> np.ndarray:  # [lines], of booleans
        return np.array([bool(pattern.search(line)) for line in column])

    escaped = has(_MOSES)
    for found, fault in [
        (has(_GARBLED), "looks garbled by a wrong encoding"),
        (has(_MARKUP) & ~escaped, "has markup, which is read as text,"),
        (escaped, "was escaped by the Moses tokeniser, as in &apos;, so is not raw text,"),
        (has(_CUT_UP), "is already cut into subwords, with @@ or ▁, so is not raw text,"),
    ]:
        if found.any():
            yield f"The {side} {fault} on {at_lines(numbers[found].tolist())}."


def _mixed_scripts(
    side: str, column: Sequence[str], numbers: np.ndarray, tokeniser: Tokeniser
) -> Iterator[str]:
    scripts = [main_script(line) for line in column]  # None for a line without letters
    counts = Counter(script for script in scripts if script)
    if len(counts) > 1:
        usual = counts.most_common(1)[0][0]
        others = numbers[[script not in (usual, None) for script in scripts]].tolist()
        yield f"The {side} is mostly in {usual} script, but not on {at_lines(others)}."
    if not tokeniser.simplify and tokeniser.unit == "char" and is_chinese(column):
        traditional, simplified = count_scripts(column)
        if traditional and simplified:
            yield (
                f"The {side} has {traditional:,} lines with Traditional characters and "
                f"{simplified:,} with Simplified; --simplify makes them one script."
            )


def _misalignment(text: Text) -> Iterator[str]:
    """Long sentences have long translations, so warn where the two sides' lengths do not agree."""
    distinct = dict(zip(text.examples, text.lines, strict=True))
    numbers, count = np.array(list(distinct.values())), len(distinct)
    source = np.log([len(source) + 3 for source, _ in distinct])  # [pairs]
    target = np.log([len(target) + 3 for _, target in distinct])
    for start in range(0, count - 20, _BLOCK):
        rows = np.arange(start, min(start + _BLOCK, count))
        correlations = {
            shift: _correlation(source[rows], target[np.clip(rows + shift, 0, count - 1)])
            for shift in _SHIFTS
        }
        best = max(_SHIFTS, key=lambda shift: correlations[shift])
        if correlations[best] > max(0.6, correlations[0] + 0.4):
            yield (
                f"The sides look misaligned from about line {numbers[start]}: each source fits the "
                f"length of the target {abs(best)} {'below' if best > 0 else 'above'} it better."
            )
            return
    log_ratios = source - target
    far_from_usual = abs(log_ratios - np.median(log_ratios)) > np.log(3)
    if count >= 50 and source.std() > 0.1 and _correlation(source, target) < 0.3:
        yield "The sides look misaligned: long sources do not have long targets."
    elif far_from_usual.any():
        lines = at_lines(numbers[far_from_usual].tolist())
        yield f"One side is far too long for the other on {lines}."


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    """Pearson's correlation, or 0 if either array is constant."""
    spread = a.std() * b.std()
    return float(np.mean((a - a.mean()) * (b - b.mean())) / spread) if spread > 1e-9 else 0.0
