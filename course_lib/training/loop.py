"""The one training loop, for the library's models and for those written in the lessons."""

import math
import tempfile
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from course_lib.batching.base import Batches, require_positive
from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.models.saved import WEIGHTS
from course_lib.models.weights import load_variables, load_weights, save_variables, save_weights
from course_lib.progress import progress_bar
from course_lib.training.feeding import as_tensors

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class History:
    """The training loss of every step, and the validation perplexity after some of them."""

    losses: list[float] = field(default_factory=list)
    validated_at: list[int] = field(default_factory=list)
    perplexities: list[float] = field(default_factory=list)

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
) -> History:
    """Call `train_step(*batch)`, which returns a loss, until `steps` steps are done in all.

    `validate()` returns a perplexity. The weights with the lowest go to `weights.safetensors` in
    `folder`, and are put back in the model at the end. If `folder` has a checkpoint, training
    carries on from it. That gives the weights of an unbroken run, provided that all state is in
    the built model, the optimizer, the variables in `carried`, and the position of `batches`.
    """
    require_positive(steps=steps, validate_every=validate_every, checkpoint_every=checkpoint_every)
    if not optimizer.built:
        optimizer.build(model.trainable_variables)
    # `model.variables` includes the dropout layers' random state.
    state = {str(i): v for i, v in enumerate([*model.variables, *optimizer.variables, *carried])}

    with tempfile.TemporaryDirectory() if folder is None else nullcontext(folder) as place:
        checkpoint, best = Path(place) / CHECKPOINT, Path(place) / WEIGHTS
        Path(place).mkdir(parents=True, exist_ok=True)
        if checkpoint.exists():
            history = History(**load_variables(state, checkpoint))
        else:
            history = History()
            save_variables(state, checkpoint, asdict(history))  # a full disk shows now, not later
        batches.position = done = len(history.losses)
        if done:
            report(f"Resuming after step {done}." if done < steps else f"Already at step {done}.")

        feed = as_tensors(batches.training(), batches.device)
        with progress_bar("training", initial=done, total=max(steps, done), unit="step") as bar:
            for step, batch in zip(range(done + 1, steps + 1), feed, strict=False):
                history.losses.append(_finite(train_step(*batch), "training loss", step))
                bar.set_postfix(loss=f"{history.losses[-1]:.2f}", refresh=False)
                bar.update()
                if validating := step % validate_every == 0 or step == steps:
                    perplexity = _finite(validate(), "validation perplexity", step)
                    if perplexity < history.best:
                        save_weights(model, best)  # first: a kill in between only repeats work
                    recent = history.losses[max(history.validated_at, default=0) :]
                    history.validated_at.append(step)
                    history.perplexities.append(perplexity)
                    report(
                        f"step {step:5}   training loss {sum(recent) / len(recent):5.2f}   "
                        f"validation perplexity {perplexity:6.1f}"
                    )
                if validating or step % checkpoint_every == 0:
                    save_variables(state, checkpoint, asdict(history))
        if history.perplexities:
            load_weights(model, best)
    return history


def _finite(value: Any, name: str, step: int) -> float:
    if not math.isfinite(number := float(value)):
        raise CourseError(
            f"The {name} became {number} at step {step}, so training stopped and saved nothing "
            "more; a lower learning rate or another seed may help."
        )
    return number
