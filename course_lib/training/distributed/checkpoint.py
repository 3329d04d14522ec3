"""Checkpoints for several workers. The chief alone validates, and reads and writes the folder."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from course_lib.storage.history import History
from course_lib.training.checkpoint import Checkpoints

if TYPE_CHECKING:
    from course_lib.training.distributed.replicas import Replicas


class SharedCheckpoints(Checkpoints):
    """After `resume` and `finish`, every worker has the chief's variables and history."""

    def __init__(self, replicas: "Replicas", *arguments: Any) -> None:
        super().__init__(*arguments)
        self.replicas = replicas

    def resume(self, validate_first: bool) -> History:
        history = super().resume(validate_first) if self.replicas.is_chief else History()
        return History(**self.replicas.from_chief(asdict(history), list(self.state.values())))

    def save(self, history: History, validating: bool) -> None:
        if self.replicas.is_chief:
            super().save(history, validating)

    def finish(self, history: History) -> History:
        if self.replicas.is_chief:
            super().finish(history)
        return History(**self.replicas.from_chief(asdict(history), self.model.weights))

    def _skip_batch(self, step: int) -> str:
        return super()._skip_batch(step) if self.replicas.is_chief else ""
