"""A run's learning curve, and its copy in `curve.csv`."""

import csv
import math
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from course_lib.data import read_lines, write_lines
from course_lib.errors import CourseError
from course_lib.storage.arrays import read_header
from course_lib.storage.folder import CHECKPOINT, CURVE
from course_lib.storage.older_formats import upgrade_history

_COLUMNS = ["step", "step_seconds", "training_loss", "validation_perplexity"]
_CHRF = "validation_chrf"  # a last column, which not every curve has


@dataclass
class History:
    """The training loss of every step, and the validation scores after some of them.

    The weights that are kept are those of the highest chrF, or else of the lowest perplexity.
    """

    losses: list[float] = field(default_factory=list)
    validated_at: list[int] = field(default_factory=list)  # the step of each perplexity
    perplexities: list[float] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # steps at which a batch gave NaN
    seconds: list[float | None] = field(default_factory=list, compare=False)  # of each timed step
    restored_at: int = 0  # the weights of every step before this one were lost
    chrfs: list[float] | None = None  # beside each perplexity, if the run measures chrF

    @property
    def best(self) -> float:
        """The validation perplexity of the weights that are kept; infinite before any."""
        kept = self._kept()
        return math.inf if kept is None else self.perplexities[kept]

    @property
    def best_chrf(self) -> float | None:
        """The validation chrF of the weights that are kept, if it was measured."""
        kept = self._kept()
        return None if kept is None or not self.chrfs else self.chrfs[kept]

    @property
    def best_step(self) -> int | None:
        """The step of the weights that are kept; None before the first validation."""
        kept = self._kept()
        return None if kept is None else self.validated_at[kept]

    def _kept(self) -> int | None:
        """The index of the best validation. Perplexity decides between equal chrFs."""
        chrfs = self.chrfs or [0.0] * len(self.perplexities)
        usable = [i for i, step in enumerate(self.validated_at) if step >= self.restored_at]
        return min(usable, key=lambda i: (-chrfs[i], self.perplexities[i]), default=None)


def write_curve(folder: Path, history: History) -> None:
    """Write a row for each step. Step 0 has one if the first weights were validated."""
    perplexities = dict(zip(history.validated_at, history.perplexities, strict=True))
    chrfs = dict(zip(history.validated_at, history.chrfs or [], strict=False))
    lines = [",".join([*_COLUMNS, _CHRF])]
    if 0 in perplexities:
        lines.append(_row(0, None, None, perplexities[0], chrfs.get(0)))
    for step, (seconds, loss) in enumerate(zip(history.seconds, history.losses, strict=True), 1):
        lines.append(_row(step, seconds, loss, perplexities.get(step), chrfs.get(step)))
    with suppress(PermissionError):  # Excel locks a file that it has open; the next save catches up
        write_lines(folder / CURVE, lines)


def _row(step: int, *values: float | None) -> str:
    cells = ["" if value is None else f"{value:.6g}" for value in values]
    return ",".join([str(step), *cells])


def read_history(folder: Path) -> History:
    """Read the checkpoint's history, or else the curve. Without either, the history is empty."""
    if (folder / CHECKPOINT).exists():
        return History(**upgrade_history(read_header(folder / CHECKPOINT).notes))
    history, path = History(), folder / CURVE
    if not path.exists():
        return history
    rows = csv.DictReader(read_lines(path), restkey="extra cells")
    try:
        for row in rows:
            step, seconds, loss, perplexity = (row[name] for name in _COLUMNS)
            if loss:
                history.losses.append(float(loss))
                history.seconds.append(float(seconds) if seconds else None)
            if perplexity:
                history.validated_at.append(int(step))
                history.perplexities.append(float(perplexity))
                if row.get(_CHRF):
                    history.chrfs = [*(history.chrfs or []), float(row[_CHRF])]
            if int(step) != len(history.losses) or "extra cells" in row:
                raise ValueError
            if history.chrfs and len(history.chrfs) != len(history.perplexities):
                raise ValueError
    except (KeyError, TypeError, ValueError, csv.Error):
        raise CourseError(
            f"{path}, line {rows.line_num}, is not as training wrote it; was the file saved by "
            "another program? Rename it to go on without this curve."
        ) from None
    return history
