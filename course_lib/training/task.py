"""What is learnt from a corpus, whichever network learns it: batches, a loss and a score."""

from collections.abc import Callable, Sequence

from course_lib.backend import keras, tf
from course_lib.batching.base import Batches
from course_lib.planning.recipe import Recipe


class Task:
    batches: Batches
    signature: list[tf.TensorSpec]  # of a batch
    tokens_per_batch: float  # on average
    validate: Callable[[], float]  # returns the validation perplexity
    chrf: Callable[[], float] | None = None  # a translator's, on the validation set

    def __init__(
        self, network: keras.Model, recipe: Recipe, carried: Sequence[tf.Tensor] = ()
    ) -> None:
        """`carried` has the first values of any state that one batch leaves for the next."""
        self.network, self.recipe = network, recipe
        self.carried = [tf.Variable(value, trainable=False) for value in carried]
        self._first_carried = carried

    def loss(
        self, batch: Sequence[tf.Tensor], carried: Sequence[tf.Tensor], step: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        """Return the batch's summed loss, its number of tokens, and the next `carried`."""
        raise NotImplementedError

    def carry(self, values: Sequence[tf.Tensor]) -> None:
        for variable, value in zip(self.carried, values, strict=True):
            variable.assign(value)

    def start_epoch(self) -> None:
        """Reset the carried state, before an epoch's first batch."""
        self.carry(self._first_carried)
