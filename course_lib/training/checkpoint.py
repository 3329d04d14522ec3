"""What a run keeps on disk: its best weights, and all that it needs to carry on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import SupportsFloat

import numpy as np

from course_lib.backend import keras, tf
from course_lib.errors import CourseError
from course_lib.models.weights import assign, load_weights, named_weights, save_weights, values_of
from course_lib.storage.arrays import read_arrays, write_arrays
from course_lib.storage.folder import CHECKPOINT, SETTINGS, WEIGHTS
from course_lib.storage.history import History, write_curve
from course_lib.storage.older_formats import upgrade_checkpoint, upgrade_history


class Checkpoints:
    """Saves and restores a run in `folder`. `fit` describes the arguments."""

    def __init__(
        self,
        folder: Path,
        model: keras.Layer,
        optimizer: keras.Optimizer,
        carried: Sequence[tf.Variable],
        validate: Callable[[], float],
        chrf: Callable[[], float] | None,
        report: Callable[[str], None],
    ) -> None:
        self.folder, self.model = folder, model
        self.validate, self.chrf, self.report = validate, chrf, report
        self.state = named_state(model, optimizer, carried)
        self._in_order = [*model.variables, *optimizer.variables, *carried]

    def resume(self, validate_first: bool) -> History:
        """Load the checkpoint if there is one, and return the history so far."""
        if (self.folder / CHECKPOINT).exists():
            history = self._read()
        else:
            history = History(chrfs=[] if self.chrf else None)
            self.folder.mkdir(parents=True, exist_ok=True)
            self._write(history)  # a full disk shows now, not later
        if history.perplexities and not (self.folder / WEIGHTS).exists():
            self._restore_weights(history)
        elif validate_first and not history.perplexities:
            self.save(history, validating=True)
        return history

    def save(self, history: History, validating: bool) -> None:
        """Write a checkpoint. If `validating`, first score the model, and keep it if it is best."""
        step = len(history.losses)
        largest = [np.abs(variable.numpy()).max(initial=0) for variable in self.state.values()]
        self.require_finite(np.max(largest), "largest weight", step)
        if validating:
            self._validate(history, step)
        self._write(history)

    def _validate(self, history: History, step: int) -> None:
        perplexity = self.require_finite(self.validate(), "validation perplexity", step)
        recent = history.losses[max(history.validated_at, default=0) :]
        loss = f"{sum(recent) / len(recent):5.2f}" if recent else "    -"
        line = f"step {step:5}   training loss {loss}   validation perplexity {perplexity:6.1f}"
        if self.chrf and history.chrfs is not None:  # a run that began without chrF goes on so
            history.chrfs.append(self.chrf())
            line += f"   chrF {history.chrfs[-1]:4.1f}"
        history.validated_at.append(step)
        history.perplexities.append(perplexity)
        if history.best_step == step:
            # Before the checkpoint, so that a kill in between only repeats work.
            save_weights(self.model, self.folder / WEIGHTS)
        self.report(line)

    def finish(self, history: History) -> History:
        """Put the best weights back in the model, and return the final history."""
        if history.perplexities:
            load_weights(self.model, self.folder / WEIGHTS)
        self._write_curve(history)
        return history

    def require_finite(self, value: SupportsFloat, name: str, step: int) -> float:
        """Return `value` as a float. If it is NaN or infinite, end the run with an error."""
        number = float(value)
        if not math.isfinite(number):
            advice = self._skip_batch(step)
            raise CourseError(f"The {name} became {number} at step {step}{advice}.")
        return number

    def _skip_batch(self, step: int) -> str:
        """Mark the batch of `step` in the last checkpoint, and return advice for the user."""
        history = self._read()
        history.skipped.append(step)  # or a resumed run, being exact, would fail just the same
        self._write(history)
        return (
            f"; the same command goes back to step {len(history.losses)} and skips that batch, and "
            "if this recurs, start again with a lower learning rate"
        )

    def _restore_weights(self, history: History) -> None:
        """The best weights were deleted, so make the checkpoint's the best."""
        step = len(history.losses)
        self.report(f"{WEIGHTS} was missing, so it is restored from the checkpoint of step {step}.")
        if history.validated_at[-1] == step:  # `save` validates this step again
            history.validated_at.pop()
            history.perplexities.pop()
            if history.chrfs:
                history.chrfs.pop()
        history.restored_at = step
        self.save(history, validating=True)

    def _write(self, history: History) -> None:
        write_arrays(self.folder / CHECKPOINT, values_of(self.state), asdict(history))
        self._write_curve(history)

    def _write_curve(self, history: History) -> None:
        if (self.folder / SETTINGS).exists():  # a lesson plots its `History` instead
            write_curve(self.folder, history)

    def _read(self) -> History:
        path = self.folder / CHECKPOINT
        arrays, notes = read_arrays(path)
        arrays = upgrade_checkpoint(arrays, self.state, self._in_order)
        for name, variable in self.state.items():
            if name.startswith("random/"):  # a dropout layer that was added since keeps its seed
                arrays.setdefault(name, variable.numpy())
        assign(self.state, arrays, str(path))
        return History(**upgrade_history(notes))


def named_state(
    model: keras.Layer, optimizer: keras.Optimizer, carried: Sequence[tf.Variable] = ()
) -> dict[str, keras.Variable]:
    """Every variable of a run, under a name that is the same in every process.

    The names are like `weights/bias` and `optimizer/bias/momentum`. This builds the optimizer.
    """
    if not optimizer.built:
        optimizer.build(model.trainable_variables)
    weights = named_weights(model)
    weight_names = {id(weight): name for name, weight in weights.items()}
    state = {f"weights/{name}": weight for name, weight in weights.items()}
    for name, variable in named_weights(model, "variables").items():
        if id(variable) not in weight_names:
            state[f"random/{name}"] = variable

    # Keras names a slot of the optimizer after its weight's path, as in `dense_kernel_momentum`.
    # The longest path that fits is tried first, and weights with equal paths come in order.
    owners = sorted(model.trainable_variables, key=lambda weight: len(weight.path), reverse=True)
    prefixes = [(owner.path.replace("/", "_") + "_", weight_names[id(owner)]) for owner in owners]
    for number, slot in enumerate(optimizer.variables):
        candidates = []
        for prefix, weight_name in prefixes:
            if slot.name.startswith(prefix):
                candidates.append(f"optimizer/{weight_name}/{slot.name.removeprefix(prefix)}")
        candidates += [f"optimizer/{slot.name}", f"optimizer/{number}"]
        first_free = next(name for name in candidates if name not in state)
        state[first_free] = slot

    for number, variable in enumerate(carried):
        state[f"carried/{number}"] = variable
    return state
