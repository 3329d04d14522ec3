"""The devices and processes that train one model together, through `tf.distribute`.

Every worker builds the same batches, and each replica (a GPU, or a worker without one) computes on
its own rows of them. So a checkpoint does not depend on how many replicas made it.
"""

import json
import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from course_lib.backend import tf
from course_lib.errors import CourseError


class Team:
    """One device, unless a strategy is given. Only the chief reads or writes the model's folder."""

    def __init__(self, strategy: Any = None) -> None:
        self.strategy = strategy or tf.distribute.get_strategy()
        self.replicas: int = self.strategy.num_replicas_in_sync
        self.is_chief: bool = (
            not self.strategy.cluster_resolver or self.strategy.extended.should_checkpoint
        )

    def share(self, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """This replica's rows of a batch, and a weight for each. Call it within `run`.

        All shares are equal and none is empty: a spare place repeats a row, with weight 0.
        """
        first = tf.distribute.get_replica_context().replica_id_in_sync_group
        places = first + self.replicas * tf.range(-(-rows // self.replicas))
        return places % rows, tf.cast(places < rows, tf.float32)

    def add_up(self, tensors: Sequence[Any]) -> list[tf.Tensor]:
        """Each tensor's sum over the replicas. Call it within `run`."""
        if self.replicas == 1:
            return list(tensors)
        return tf.distribute.get_replica_context().all_reduce("sum", list(tensors))

    def run(self, step: Callable[..., Any], *arguments: Any) -> Any:
        """Call `step` on every replica. All must return the same."""
        return self.strategy.experimental_local_results(self.strategy.run(step, arguments))[0]

    def from_chief(self, notes: Any, variables: Sequence[Any] = ()) -> Any:
        """Give every worker the chief's variables, and return its `notes`, which JSON must hold."""
        if not self.strategy.cluster_resolver:
            return notes
        text = np.frombuffer(json.dumps(notes).encode(), np.uint8)
        size = int(self._broadcast(np.array(len(text))))
        for variable in variables:
            variable.assign(self._broadcast(np.asarray(variable.numpy())))
        return json.loads(self._broadcast(np.resize(text, size)).tobytes())

    def _broadcast(self, array: np.ndarray) -> np.ndarray:
        def offer(context: Any) -> tf.Tensor:  # float64 holds float32 and our integers exactly
            first = context.replica_id_in_sync_group == 0
            return tf.constant(array if first else np.zeros_like(array), tf.float64)

        offers = self.strategy.experimental_distribute_values_from_function(offer)
        return np.asarray(self.strategy.reduce("sum", offers, axis=None)).astype(array.dtype)


@cache
def usual_team() -> Team:
    """The workers in `TF_CONFIG`, else all of several GPUs, else one device.

    With `TF_CONFIG`, call it before TensorFlow computes anything. It waits for all the workers.
    """
    if config := os.environ.get("TF_CONFIG"):
        _check(config)
        return Team(tf.distribute.MultiWorkerMirroredStrategy())
    os.environ.pop("TF_CONFIG", None)  # TensorFlow fails on an empty one
    several = len(tf.config.get_visible_devices("GPU")) > 1
    return Team(tf.distribute.MirroredStrategy() if several else None)


def _check(text: str) -> None:
    try:
        config = json.loads(text)
        cluster, task = config["cluster"], config["task"]
        addresses = cluster[task["type"]]
        if (
            set(cluster) <= {"chief", "worker"}
            and isinstance(addresses, list)
            and task["index"] in range(len(addresses))
        ):
            return
    except (ValueError, KeyError, TypeError):
        pass
    raise CourseError(
        'TF_CONFIG must be like {"cluster": {"worker": ["a:2222", "b:2222"]}, '
        '"task": {"type": "worker", "index": 0}}.'
    )
