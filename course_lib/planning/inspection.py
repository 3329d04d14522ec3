"""What the reader sees in a corpus, and what a recipe would make of it."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from course_lib.data import Codec, Corpus
from course_lib.data.parallel import Text
from course_lib.data.vocabulary import UNK
from course_lib.planning.encoding import Encoded, Sentences, encode
from course_lib.planning.presets import Recipe, preset
from course_lib.planning.signs import leaks, text_signs

_UNITS = {"word": "words", "char": "characters", "space": "tokens between spaces"}
_OPERATIONS_PER_SECOND = 100e9  # in training, on the two cores that docs/results.md describes


@dataclass(frozen=True)
class Report:
    """Print it, or take `as_json()`. `notes` are choices made, and `warnings` are doubts."""

    pairs: int  # or lines, for a language model
    dropped: int
    dropped_lines: dict[str, list[int]]
    first: list[Any]
    duplicates: int
    splits: dict[str, int]
    sides: dict[str, dict[str, Any]]
    too_long: int
    max_length: int
    steps: int
    epochs: float
    minutes: float
    notes: list[str]
    warnings: list[str]

    def as_json(self) -> str:
        return json.dumps(vars(self))

    def __repr__(self) -> str:
        parallel = len(self.sides) == 2
        out = [
            f"{self.pairs:,} {'pairs' if parallel else 'lines'} kept, {self.dropped:,} dropped; "
            f"{self.duplicates:,} repeat an earlier one. The first:"
        ]
        for example in self.first:  # repr shows what is invisible, and disarms terminal codes
            out.append(
                "  " + "  ->  ".join(repr(s[:80]) for s in (example if parallel else [example]))
            )
        out += [
            "Split: {train:,} for training, {valid:,} for validation, {test:,} for test.".format(
                **self.splits
            ),
            "",
            "        unit   vocabulary  coverage   length: median  95%  longest",
        ]
        for name, side in self.sides.items():
            coverage = "-" if side["coverage"] is None else f"{side['coverage']:.1%}"
            out.append(
                f"{name:7} {side['unit']:6} {side['vocabulary']:10,} {coverage:>9} "
                f"{side['median']:16} {side['95%']:4} {side['longest']:8}"
            )
        out += ["Coverage is of the validation tokens. Lengths are in ids, with <eos>.", ""]
        if parallel:
            out.append(
                f"Training leaves out {self.too_long:,} pairs over {self.max_length} ids long."
            )
        return "\n".join([*out, *self.messages()])

    def messages(self) -> list[str]:
        """What `course train` says before it starts."""
        plan = (
            f"Training is {self.steps:,} steps, or {self.epochs:.1f} epochs: "
            f"roughly {max(1, round(self.minutes))} min on two cores."
        )
        return [plan, *self.notes, *(f"Warning: {warning}" for warning in self.warnings)]


def inspect(corpus: Corpus, recipe: Recipe | None = None, *, steps: int | None = None) -> Report:
    """Look at a corpus of any size. The recipe is by default the quick one, with attention."""
    recipe = recipe or preset("attention" if corpus.parallel else "lm")
    return describe(corpus, recipe, encode(corpus, recipe), steps)


def describe(corpus: Corpus, recipe: Recipe, ids: Encoded, steps: int | None) -> Report:
    texts, lengths = corpus.texts or {}, ids.lengths()
    data = texts.get("data") or Text(corpus.name, list(chain(*vars(corpus.splits).values())))
    sides = {
        name: _side(codec, lengths[n], ids.valid[n])
        for n, (name, codec) in enumerate(ids.codecs.items())
    }
    kept = lengths[:, lengths.max(axis=0) <= ids.length] if corpus.parallel else lengths
    too_long = lengths.shape[1] - kept.shape[1]
    if corpus.parallel:
        epoch = -(-kept.shape[1] // recipe.batch_size)
        tokens = kept.sum(axis=1) / max(epoch, 1)
    else:
        tokens = np.array([recipe.batch_size * recipe.length])
        epoch = int((kept.sum() - 1) // tokens[0])
    steps = steps or recipe.steps or recipe.epochs * epoch

    notes, warnings = [], []
    for part, text in texts.items():
        where = "" if part == "data" else f"In --{part}: "
        notes += [where + sentence for sentence in text.notes]
        warnings += [where + sentence for sentence in text_signs(text, corpus)]
    for name, codec in ids.codecs.items() if texts else ():
        tokeniser = codec.tokeniser
        case = ", in lower case" * tokeniser.lowercase + ", without spaces" * (not tokeniser.spaces)
        notes.append(f"The {name} is read as {_UNITS[tokeniser.unit]}{case}; --unit changes that.")
    warnings += leaks(corpus)
    if too_small := corpus.too_small():
        warnings.append(too_small)
    else:
        warnings += _vocabulary_warnings(sides)
        if too_long > 0.03 * lengths.shape[1]:
            warnings.append(
                f"{too_long / lengths.shape[1]:.0%} of the training pairs are over {ids.length} "
                "ids long, and are left out; --max-length raises the limit."
            )
        if not epoch:
            warnings.append(
                f"The text is too small: a batch is {tokens[0]:,} tokens, and training has only "
                f"{kept.sum():,}; add more, or lower --batch-size."
            )
        if steps == recipe.steps and steps < epoch:
            warnings.append(
                f"The run ends before it has seen all the text; an epoch is --steps {epoch}."
            )

    return Report(
        pairs=len(data.examples),
        dropped=sum(map(len, data.dropped.values())),
        dropped_lines=data.dropped,
        first=data.examples[:5],
        duplicates=len(data.examples) - len(set(data.examples)),
        splits={name: len(part) for name, part in vars(corpus.splits).items()},
        sides=sides,
        too_long=too_long,
        max_length=ids.length,
        steps=steps,
        epochs=steps / max(epoch, 1),
        minutes=steps * _operations(recipe, tokens, ids) / _OPERATIONS_PER_SECOND / 60,
        notes=notes,
        warnings=warnings,
    )


def _side(codec: Codec, lengths: np.ndarray, valid: Sentences) -> dict[str, Any]:
    counts = Counter(chain.from_iterable(ids[:-1] for ids in valid))
    unknown = counts[codec.vocabulary[UNK]] if UNK in codec.vocabulary else 0
    marks = np.percentile(lengths, [50, 95, 100]).round().astype(int) if len(lengths) else [0] * 3
    return {
        "unit": codec.tokeniser.unit,
        "vocabulary": len(codec.vocabulary),
        "coverage": 1 - unknown / counts.total() if counts else None,
        **dict(zip(["median", "95%", "longest"], map(int, marks), strict=True)),
    }


def _vocabulary_warnings(sides: dict[str, dict[str, Any]]) -> list[str]:
    return [
        f"{1 - side['coverage']:.0%} of the {name}'s validation tokens become {UNK}; "
        "more text, a larger --vocab-size or --unit char may help."
        for name, side in sides.items()
        if side["coverage"] is not None and side["coverage"] < 0.9
    ]


def _operations(recipe: Recipe, tokens: np.ndarray, ids: Encoded) -> float:
    """In one step: six for each weight that a token meets, going forwards and back."""
    network, size = recipe.network, len(list(ids.codecs.values())[-1].vocabulary)
    width = network["width"]
    lstms = 8 * width**2 * network.get("layers", network.get("decoder_layers", 1))
    softmax = width * min(size, 3 * recipe.sampled if recipe.sampled else size)
    return 6 * float(tokens.sum() * lstms + tokens[-1] * softmax)
