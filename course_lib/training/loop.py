"""The one training loop, for the library's models and for those written in the lessons."""

import math
import tempfile
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from course_lib.batching.base import Batches, require_positive
from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.models.saved import WEIGHTS
from course_lib.models.weights import load_variables, load_weights, save_variables, save_weights
from course_lib.progress import progress_bar
from course_lib.training.feeding import as_tensors
from course_lib.training.team import Team

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class History:
    """The training loss of every step, and the validation perplexity after some of them."""

    losses: list[float] = field(default_factory=list)
    validated_at: list[int] = field(default_factory=list)
    perplexities: list[float] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # steps at which a batch gave NaN

    @property
    def best(self) -> float:
        return min(self.perplexities, default=math.inf)


def fit(
    model: Any,
    optimizer: Any,
    train_step: Callable[..., Any],
    batches: Batches,
    *,
    steps: int,
    validate: Callable[[], float],
    validate_every: int,
    checkpoint_every: int = 200,
    folder: PathLike | None = None,
    carried: Sequence[Any] = (),
    report: Callable[[str], None] = print,
    team: Team | None = None,
) -> History:
    """Call `train_step(*batch)`, which returns a loss, until `steps` steps are done in all.

    `validate()` returns a perplexity. The weights with the lowest go to `weights.safetensors` in
    `folder`, and are put back in the model at the end. If `folder` has a checkpoint, training
    carries on from it. That gives the weights of an unbroken run, provided that all state is in
    the built model, the optimizer, the variables in `carried`, and the position of `batches`.
    In a `team`, every worker calls this; the chief alone validates and uses `folder`.
    """
    require_positive(steps=steps, validate_every=validate_every, checkpoint_every=checkpoint_every)
    team = team or Team()
    if not optimizer.built:
        with team.strategy.scope():
            optimizer.build(model.trainable_variables)
    # `model.variables` includes the dropout layers' random state.
    state = {str(i): v for i, v in enumerate([*model.variables, *optimizer.variables, *carried])}

    with tempfile.TemporaryDirectory() if folder is None else nullcontext(folder) as place:
        checkpoint, best = Path(place) / CHECKPOINT, Path(place) / WEIGHTS
        history = History()
        if team.is_chief and checkpoint.exists():
            history = History(**load_variables(state, checkpoint))
        elif team.is_chief:
            Path(place).mkdir(parents=True, exist_ok=True)
            save_variables(state, checkpoint, asdict(history))  # a full disk shows now, not later
        history = History(**team.from_chief(asdict(history), list(state.values())))
        done = len(history.losses)
        if done:
            report(f"Resuming after step {done}." if done < steps else f"Already at step {done}.")
        batches.position = done + sum(step <= done for step in history.skipped)
        feed = as_tensors(batches.training(), batches.device)

        def require_finite(value: Any, name: str, step: int) -> float:
            if math.isfinite(number := float(value)):
                return number
            if not team.is_chief:
                raise CourseError(f"The {name} became {number} at step {step}.")
            good = History(**load_variables(state, checkpoint))
            good.skipped.append(step)  # or a resumed run, being exact, would fail just the same
            save_variables(state, checkpoint, asdict(good))
            raise CourseError(
                f"The {name} became {number} at step {step}; the same command goes back to step "
                f"{len(good.losses)} and skips that batch, and if this recurs, start again with a "
                "lower learning rate."
            )

        with progress_bar("training", initial=done, total=max(steps, done), unit="step") as bar:
            for step in range(done + 1, steps + 1):
                batch = next(islice(feed, history.skipped.count(step), None))
                history.losses.append(require_finite(train_step(*batch), "training loss", step))
                bar.set_postfix(loss=f"{history.losses[-1]:.2f}", refresh=False)
                bar.update()
                validating = step % validate_every == 0 or step == steps
                if not team.is_chief or (not validating and step % checkpoint_every):
                    continue
                largest = np.max(
                    [np.abs(variable.numpy()).max(initial=0) for variable in state.values()]
                )
                require_finite(largest, "largest weight", step)
                if validating:
                    perplexity = require_finite(validate(), "validation perplexity", step)
                    if perplexity < history.best:
                        save_weights(model, best)  # first: a kill in between only repeats work
                    recent = history.losses[max(history.validated_at, default=0) :]
                    history.validated_at.append(step)
                    history.perplexities.append(perplexity)
                    report(
                        f"step {step:5}   training loss {sum(recent) / len(recent):5.2f}   "
                        f"validation perplexity {perplexity:6.1f}"
                    )
                save_variables(state, checkpoint, asdict(history))
        if team.is_chief and history.perplexities:
            load_weights(model, best)
    return History(**team.from_chief(asdict(history), model.weights))
