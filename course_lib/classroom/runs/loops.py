"""The three ways in which a lesson trains: by `fit`, by `train`, or in a loop of its own."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from course_lib import training
from course_lib.arguments import require_positive
from course_lib.batching.base import Batches
from course_lib.classroom import kernel
from course_lib.classroom.checking import SHORT_STEPS, cut_short, tell_tests
from course_lib.classroom.runs.fingerprint import fingerprint
from course_lib.classroom.runs.folders import run_folder
from course_lib.data import Corpus
from course_lib.files import PathLike, exclusive
from course_lib.models.weights import assign, values_of
from course_lib.planning import Recipe
from course_lib.progress import progress_bar
from course_lib.storage.arrays import read_arrays, write_arrays
from course_lib.storage.folder import CHECKPOINT
from course_lib.storage.history import History, read_history
from course_lib.training.checkpoint import named_state

SECONDS = 15  # between checkpoints: what a restart of the kernel can cost
Batch = TypeVar("Batch")


def fit(
    name: str,
    model: Any,
    optimizer: Any,
    train_step: Callable[..., Any],
    batches: Batches,
    *,
    steps: int,
    **options: Any,
) -> History:
    """`course_lib.training.fit`, kept under `name`. Make the model and optimizer in this cell."""
    parts = {"the step": train_step, "the batches": batches, "the validation": options}
    folder = run_folder(name, fingerprint(_basics(model, optimizer, steps) | parts))
    with _claimed(name, folder), kernel.stop_button() as pressed:
        history = training.fit(
            model,
            optimizer,
            train_step,
            batches,
            steps=steps,
            folder=folder,
            stop=lambda history: pressed() or cut_short(len(history.losses)),
            checkpoint_seconds=SECONDS,
            **options,
        )
    tell_tests(run=name, first_losses=history.losses[:SHORT_STEPS])
    kernel.record_run(name, len(history.losses), steps)
    return history


def train(
    name: str,
    recipe: Recipe,
    corpus: Corpus,
    *,
    steps: int,
    seed: int = 0,
    folder: PathLike | None = None,
    patience: float = math.inf,
) -> Path:
    """`course_lib.training.train`, in `folder` or else kept under `name`. Returns the folder.

    Early stopping ends it once `patience` validations in a row have not improved on the best.
    The folder's history decides, so a run that ended so trains no more when it is run again.
    """
    require_positive(patience=int(min(patience, 1)))
    if folder is None:
        text = [corpus.fingerprint(), repr(corpus.tokenisers)]
        parts = {**asdict(recipe), "the text": text, "the number of steps": steps, "the seed": seed}
        folder = run_folder(name, fingerprint(parts))
    done = steps

    def stop(history: History) -> bool:
        nonlocal done
        # Counted in steps, so that the extra validation after each Stop uses up no patience.
        interval = np.diff([0, *history.validated_at]).max(initial=1)
        waited = max(history.validated_at, default=0) - (history.best_step or 0)
        if waited >= patience * interval:
            print(
                f"Early stopping at step {len(history.losses)}: validation has not improved since "
                f"step {history.best_step}, whose parameters are kept. A larger patience trains on."
            )
            return True
        if pressed() or cut_short(len(history.losses)):
            done = len(history.losses)
        return done < steps

    with kernel.stop_button() as pressed:
        options: dict[str, Any] = {"report": print, "stop": stop, "checkpoint_seconds": SECONDS}
        training.train(recipe, corpus, folder, steps=steps, seed=seed, **options)
    tell_tests(run=name, first_losses=read_history(Path(folder)).losses[:SHORT_STEPS])
    kernel.record_run(name, done, steps)
    return Path(folder)


def resumable(
    name: str,
    batches: Iterable[Batch],
    model: Any,
    optimizer: Any,
    *,
    steps: int,
    log: list[Any],
    depends_on: Sequence[Any],
) -> Iterator[Batch]:
    """Those of the first `steps` batches that the run `name` has not trained on yet.

    The model, the optimizer and `log`, a list to which the loop adds numbers or arrays, are saved
    as the loop goes, and put back before it. `depends_on` has the training step and the data.
    """
    parts = _basics(model, optimizer, steps) | {"the step or its data": list(depends_on)}
    folder = run_folder(name, fingerprint(parts, ignore=log))
    state, done = named_state(model, optimizer), 0
    with _claimed(name, folder), kernel.stop_button() as pressed:
        if (folder / CHECKPOINT).exists():
            arrays, notes = read_arrays(folder / CHECKPOINT)
            assign(state, arrays, str(folder / CHECKPOINT))
            done, log[:] = notes["step"], notes["log"]
            if done < steps:
                print(f"{name}: resuming after step {done}.")
            else:
                print(f"{name} is already trained, and is loaded from {folder.parent}.")

        def save() -> float:
            log[:] = [np.asarray(entry).tolist() for entry in log]
            write_arrays(folder / CHECKPOINT, values_of(state), {"step": done, "log": log})
            return time.monotonic()

        if done < steps and not pressed():
            saved = time.monotonic()
            with progress_bar(name, initial=done, total=steps, unit="step") as bar:
                for batch in islice(batches, done, steps):
                    yield batch
                    done += 1
                    bar.update()
                    if done == SHORT_STEPS:
                        tell_tests(run=name, first_losses=[np.asarray(x).tolist() for x in log])
                    if pressed() or cut_short(done):
                        break
                    if time.monotonic() - saved > SECONDS:
                        saved = save()
                else:
                    steps = done  # fewer, if the batches ran out
            save()
    kernel.record_run(name, done, steps)


def _basics(model: Any, optimizer: Any, steps: int) -> dict[str, Any]:
    require_positive(steps=steps)
    named_state(model, optimizer)  # builds the optimizer
    decayed = [optimizer._use_weight_decay(weight) for weight in model.trainable_variables]
    return {
        "the model": model,
        "the initial parameters": [weight.numpy() for weight in model.weights],
        "the optimizer": [optimizer, decayed],
        "the number of steps": steps,
    }


def _claimed(name: str, folder: Path) -> Any:
    return exclusive(folder, busy=f"Another notebook is training {name}; stop that one first.")
