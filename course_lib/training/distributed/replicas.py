"""The devices and processes that train one model together, through `tf.distribute`.

Every worker builds the same batches, and each replica (a GPU, or a worker without one) computes on
its own rows of them. So a checkpoint does not depend on how many replicas made it.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from course_lib.backend import keras, tf
from course_lib.data import Corpus
from course_lib.errors import CourseError
from course_lib.models.saved import TextModel
from course_lib.progress import note
from course_lib.training.distributed.checkpoint import SharedCheckpoints
from course_lib.training.distributed.step import compile_shared_step
from course_lib.training.run_folder import begin_run, claim_folder
from course_lib.training.task import Task

_WORKER_LOST = (
    tf.errors.UnavailableError,
    tf.errors.AbortedError,
    tf.errors.CancelledError,
    tf.errors.DeadlineExceededError,
)


class Replicas:
    """A team of replicas. Its chief is the one worker that reads and writes the run's folder.

    `train` and `fit` call the first four methods in place of the plain functions of those names.
    """

    def __init__(self, strategy: tf.distribute.Strategy) -> None:
        self.strategy = strategy
        self.is_chief: bool = not strategy.cluster_resolver or strategy.extended.should_checkpoint

    @contextmanager
    def claim_folder(self, out: Path) -> Iterator[None]:
        """Within this block, each replica also gets a copy of every new variable."""
        try:
            with claim_folder(out) if self.is_chief else nullcontext(), self.strategy.scope():
                yield
        except _WORKER_LOST as error:
            raise CourseError(
                "Another worker has stopped; start them all again to carry on."
            ) from error

    def begin_run(self, model: TextModel, corpus: Corpus, out: Path, steps: int) -> None:
        job = json.dumps([model.settings(), steps])
        if job != self.from_chief(job):
            raise CourseError("This worker's data or settings differ from the chief's.")
        if self.is_chief:
            begin_run(model, corpus, out)
        model.training = self.from_chief(model.training)
        note(f"Each batch is shared among {self.strategy.num_replicas_in_sync} replicas.")

    def compile_step(self, task: Task, optimizer: keras.Optimizer) -> Callable[..., tf.Tensor]:
        return compile_shared_step(self.strategy, task, optimizer)

    def checkpoints(self, *arguments: Any) -> SharedCheckpoints:
        return SharedCheckpoints(self, *arguments)

    def from_chief(self, notes: Any, variables: Sequence[tf.Variable] = ()) -> Any:
        """Give every worker the chief's variables, and return its `notes`, which JSON must hold."""
        if not self.strategy.cluster_resolver:  # there is only this process
            return notes
        text = np.frombuffer(json.dumps(notes).encode(), np.uint8)
        size = int(self._broadcast(np.array(len(text))))
        for variable in variables:
            variable.assign(self._broadcast(np.asarray(variable.numpy())))
        return json.loads(self._broadcast(np.resize(text, size)).tobytes())

    def _broadcast(self, array: np.ndarray) -> np.ndarray:
        """Return the chief's `array`, as a sum to which all other replicas add zeros."""

        def offer(context: tf.distribute.experimental.ValueContext) -> tf.Tensor:
            is_first = context.replica_id_in_sync_group == 0
            # float64 holds float32 and our integers exactly.
            return tf.constant(array if is_first else np.zeros_like(array), tf.float64)

        offers = self.strategy.experimental_distribute_values_from_function(offer)
        return np.asarray(self.strategy.reduce("sum", offers, axis=None)).astype(array.dtype)


@cache
def find_replicas() -> Replicas | None:
    """The workers in `TF_CONFIG`, else all of several GPUs, else None.

    With `TF_CONFIG`, call it before TensorFlow computes anything. It waits for all the workers.
    """
    if config := os.environ.get("TF_CONFIG"):
        if not _is_valid(config):
            raise CourseError(
                'TF_CONFIG must be like {"cluster": {"worker": ["a:2222", "b:2222"]}, '
                '"task": {"type": "worker", "index": 0}}.'
            )
        return Replicas(tf.distribute.MultiWorkerMirroredStrategy())
    os.environ.pop("TF_CONFIG", None)  # TensorFlow fails on an empty one
    several = len(tf.config.get_visible_devices("GPU")) > 1
    return Replicas(tf.distribute.MirroredStrategy()) if several else None


def _is_valid(tf_config: str) -> bool:
    """Whether the text names a cluster of workers, and this process as one of them."""
    try:
        config = json.loads(tf_config)
        cluster, task = config["cluster"], config["task"]
        addresses = cluster[task["type"]]
        return (
            set(cluster) <= {"chief", "worker"}
            and isinstance(addresses, list)
            and task["index"] in range(len(addresses))
        )
    except (ValueError, KeyError, TypeError):
        return False
