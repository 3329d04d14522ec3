"""All that training, search, sampling, saving and scoring ask of a network.

A network is a `keras.Model` that is made from its config alone.

If the logits are `features @ output_table.T + bias`, give the network those two attributes as
well. Training then uses the faster losses, and can start the bias at the tokens' log frequencies.
"""

from typing import Any, Protocol, TypeAlias

from course_lib.backend import keras, tf
from course_lib.errors import CourseError
from course_lib.planning.architectures import find_architecture
from course_lib.planning.configs import Config

# Each is a tensor, or nested lists or tuples of tensors, whose first axis is the batch.
State: TypeAlias = Any  # what a network carries from one position to the next
Memory: TypeAlias = Any  # what an encoder gives its decoder to attend to


class LanguageModelProtocol(Protocol):
    config: Config

    def zero_state(self, batch_size: int) -> State:
        """The state before any text. In training, its shapes must never change."""

    def __call__(
        self, ids: tf.Tensor, state: State, training: bool = False
    ) -> tuple[tf.Tensor, State]:
        """Ids [batch, time] to features [batch, time, width], and the state to carry on with."""

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        """[batch, time, width] to [batch, time, vocabulary]."""


class TranslatorProtocol(Protocol):
    config: Config

    def encode(self, source: tf.Tensor, mask: tf.Tensor) -> tuple[Memory, State]:
        """Ids [batch, source] and their float mask, to a memory and the decoder's first state."""

    def step(
        self, previous: tf.Tensor, state: State, memory: Memory
    ) -> tuple[tf.Tensor, State, tf.Tensor]:
        """Ids [batch, 1] to features [batch, 1, width], the next state, and attention or None."""

    def features(
        self, source: tf.Tensor, source_mask: tf.Tensor, target: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Teacher forcing: what `step` gives after `<sos>` and each id of `target` but the last."""

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        """[batch, time, width] to [batch, time, vocabulary]."""


def build_network(kind: str, config: Config) -> keras.Model:
    """Make a network of the architecture `kind`, with all its weights, and check its methods."""
    architecture = find_architecture(kind)
    network = architecture.network_class(config)
    is_language_model = architecture.sides == ["text"]
    protocol = LanguageModelProtocol if is_language_model else TranslatorProtocol
    methods = [name for name in vars(protocol) if not name.startswith("_")]
    for name in ["config", *methods]:
        if not hasattr(network, name):
            raise CourseError(f"{type(network).__name__} needs the attribute or method {name}.")

    if not network.built:  # Keras layers make their weights at their first call
        network.built = True
        ids, mask = tf.ones([1, 2], tf.int32), tf.ones([1, 2])
        if is_language_model:
            features, _ = network(ids, network.zero_state(1))
        else:
            features = network.features(ids, mask, ids)
        network.logits(features)
    return network
