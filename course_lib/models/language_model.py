"""A stacked LSTM that predicts the next token."""

from dataclasses import dataclass
from typing import Any

from course_lib.backend import keras, tf
from course_lib.models.layers import (
    Dropout,
    State,
    built,
    embedding,
    lstm,
    project,
    run_lstm,
    weights_dropped,
    zero_state,
)


@dataclass(frozen=True)
class LanguageModelConfig:
    """`init_range` draws every matrix uniformly from +- that value; None leaves it to Keras.

    With `locked_dropout`, a row keeps its embedding and output masks for a whole window.
    `word_dropout` drops whole rows of the embedding, and `weight_dropout` entries of the LSTMs'
    recurrent matrices. All three are from Merity, Keskar and Socher (2018).
    """

    vocabulary_size: int
    width: int = 256
    layers: int = 1
    tied: bool = True
    embedding_dropout: float = 0.0
    output_dropout: float = 0.0
    locked_dropout: bool = False
    word_dropout: float = 0.0
    weight_dropout: float = 0.0
    init_range: float | None = None

    def vocabulary_sizes(self) -> dict[str, int]:
        return {"text": self.vocabulary_size}


class LanguageModel(keras.Model):
    def __init__(self, config: LanguageModelConfig) -> None:
        super().__init__()
        self.config = config
        size, width, limit = config.vocabulary_size, config.width, config.init_range
        self.embedding = embedding(size, width, limit or 0.05)
        self.lstms = [built(lstm(width, limit), width) for _ in range(config.layers)]
        self.untied = None if config.tied else embedding(size, width, limit or 0.05)
        self.bias = self.add_weight(shape=[size], initializer="zeros")
        noise = (None, 1, None) if config.locked_dropout else None
        self.embedding_dropout = Dropout(config.embedding_dropout, noise)
        self.output_dropout = Dropout(config.output_dropout, noise)
        self.word_dropout = keras.layers.Dropout(config.word_dropout)
        self.weight_dropout = keras.layers.Dropout(config.weight_dropout)
        self.built = True

    @property
    def output_table(self) -> Any:
        """The softmax weights, [vocabulary, width]."""
        return (self.embedding if self.untied is None else self.untied).embeddings

    def zero_state(self, batch_size: int) -> State:
        return zero_state(self.lstms, batch_size)

    def call(self, ids: tf.Tensor, state: State, training: bool = False) -> tuple[tf.Tensor, State]:
        """Ids [batch, time] to features [batch, time, width], and the state to carry on with."""
        x = self.embedding_dropout(self.embedding(ids), training=training)
        if training and self.config.word_dropout:
            kept = self.word_dropout(tf.ones([self.config.vocabulary_size, 1]), training=True)
            x *= tf.gather(kept, ids)
        new_state = []
        for layer, layer_state in zip(self.lstms, state, strict=True):
            with weights_dropped(layer, self.weight_dropout, training):
                x, layer_state = run_lstm(layer, x, layer_state, training)
            x = self.output_dropout(x, training=training)
            new_state.append(layer_state)
        return x, new_state

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        return project(features, self.output_table, self.bias)
