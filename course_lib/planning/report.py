"""What `inspect` returns, and how it is printed."""

import json
from dataclasses import dataclass
from typing import Any

from course_lib.arguments import as_list


@dataclass(frozen=True)
class Report:
    """Print it, or take `as_json()`. docs/own-corpus.md describes each field."""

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
    minutes: float | None  # None for an architecture that does not count its weights
    notes: list[str]  # choices that were made for the user
    warnings: list[str]

    def as_json(self) -> str:
        return json.dumps(vars(self))

    def __repr__(self) -> str:
        parallel = len(self.sides) == 2
        lines = [
            f"{self.pairs:,} {'pairs' if parallel else 'lines'} kept, {self.dropped:,} dropped; "
            f"{self.duplicates:,} repeat an earlier one. The first:"
        ]
        for example in self.first:  # repr shows what is invisible, and disarms terminal codes
            lines.append("  " + "  ->  ".join(repr(text[:80]) for text in as_list(example)))
        sizes = "Split: {train:,} for training, {valid:,} for validation, {test:,} for test."
        lines += [sizes.format(**self.splits), ""]

        lines.append("        unit   vocabulary  coverage   length: median  95%  longest")
        for name, side in self.sides.items():
            coverage = "-" if side["coverage"] is None else f"{side['coverage']:.1%}"
            lines.append(
                f"{name:7} {side['unit']:7} {side['vocabulary']:9,} {coverage:>9} "
                f"{side['median']:16} {side['95%']:4} {side['longest']:8}"
            )
        lines += ["Coverage is of the validation tokens. Lengths are in ids, with <eos>.", ""]

        for name, side in self.sides.items():
            lines.append(f"A {name} in tokens: {', '.join(map(repr, side['tokens'][:30]))}")
        if parallel:
            lines.append(
                f"Training leaves out {self.too_long:,} pairs over {self.max_length} ids long."
            )
        return "\n".join(lines + self.messages())

    def messages(self) -> list[str]:
        """The plan, the notes and the warnings: what `course train` says before it starts."""
        plan = f"Training is {self.steps:,} steps, or {self.epochs:.1f} epochs"
        if self.minutes is not None:
            plan += f": roughly {max(1, round(self.minutes))} min on two cores"
        return [f"{plan}.", *self.notes, *(f"Warning: {warning}" for warning in self.warnings)]
