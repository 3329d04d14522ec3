"""The one training loop, for the library's models and for those written in the lessons."""

import math
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from course_lib.arguments import require_positive
from course_lib.backend import keras, tf
from course_lib.batching.base import Batches
from course_lib.files import PathLike, as_path
from course_lib.progress import progress_bar
from course_lib.storage.history import History
from course_lib.training.checkpoint import Checkpoints
from course_lib.training.fast.gpu_batches import as_tensors

if TYPE_CHECKING:
    from course_lib.training.distributed.replicas import Replicas


def fit(
    model: keras.Layer,
    optimizer: keras.Optimizer,
    train_step: Callable[..., tf.Tensor | float],
    batches: Batches,
    *,
    steps: int,
    validate: Callable[[], float],
    validate_every: int,
    checkpoint_every: int = 200,
    folder: PathLike | None = None,
    carried: Sequence[tf.Variable] = (),
    report: Callable[[str], None] = print,
    start_epoch: Callable[[], None] | None = None,
    validate_first: bool = False,
    team: "Replicas | None" = None,
    stop: Callable[[History], bool] | None = None,
    checkpoint_seconds: float = math.inf,
    chrf: Callable[[], float] | None = None,
) -> History:
    """Call `train_step(*batch)`, which returns a loss, until `steps` steps are done in all.

    `validate()` returns a perplexity. The weights with the lowest go to `weights.safetensors` in
    `folder`, and are put back in the model at the end. With `validate_first`, those from before
    training can be the best. If `folder` has a checkpoint, training carries on from it. That gives
    the weights of an unbroken run, provided that all state is in the built model, the optimizer,
    the variables in `carried`, and the position of `batches`. `team` is for several workers.

    If a new run is given `chrf`, the weights for which `chrf()` is highest are kept instead.

    `stop(history)` is asked before each step, and ends training early. A checkpoint is also written
    after `checkpoint_seconds` without one. Several workers would not agree on either of these.
    """
    require_positive(steps=steps, validate_every=validate_every, checkpoint_every=checkpoint_every)
    with tempfile.TemporaryDirectory() if folder is None else nullcontext(folder) as place:
        open_checkpoints = team.checkpoints if team else Checkpoints
        checkpoints = open_checkpoints(
            as_path(place), model, optimizer, carried, validate, chrf, report
        )
        history = checkpoints.resume(validate_first)
        done = len(history.losses)
        if done:
            report(f"Resuming after step {done}." if done < steps else f"Already at step {done}.")
        # A batch that once made the loss NaN is skipped, so its step takes one batch more.
        batches.position = done + sum(step <= done for step in history.skipped)
        feed = as_tensors(batches.training(), batches.device)
        saved_at = time.perf_counter()

        with progress_bar("training", initial=done, total=max(steps, done), unit="step") as bar:
            for step in range(done + 1, steps + 1):
                if stop and stop(history):
                    if step - 1 not in history.validated_at:
                        checkpoints.save(history, validating=True)
                    break

                began = time.perf_counter()
                for _ in range(1 + history.skipped.count(step)):
                    if start_epoch and batches.position % len(batches) == 0:
                        start_epoch()
                    batch = next(feed)
                loss = checkpoints.require_finite(train_step(*batch), "training loss", step)
                history.losses.append(loss)
                history.seconds.append(round(time.perf_counter() - began, 4))
                bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
                bar.update()

                validating = step % validate_every == 0 or step == steps
                overdue = time.perf_counter() - saved_at > checkpoint_seconds
                if validating or overdue or step % checkpoint_every == 0:
                    checkpoints.save(history, validating)
                    saved_at = time.perf_counter()
        return checkpoints.finish(history)
