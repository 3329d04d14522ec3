"""Stacked recurrent layers that predict the next token: lesson 10's model."""

from course_lib.backend import keras, tf
from course_lib.models.layers import Network, built, embedding
from course_lib.models.recurrent import (
    LayerState,
    WeightDropout,
    recurrent_layer,
    run_from_state,
    zero_state,
)
from course_lib.planning.configs import LanguageModelConfig


class LanguageModel(Network):
    def __init__(self, config: LanguageModelConfig) -> None:
        super().__init__()
        self.config = config
        size, width = config.vocabulary_size, config.width
        embedding_range = config.init_range or 0.05
        self.embedding = embedding(size, width, embedding_range)
        # Saved weights have this name, whichever the cell.
        self.lstms = [
            built(recurrent_layer(config.cell, width, config.init_range), width)
            for _ in range(config.layers)
        ]
        self.untied = None if config.tied else embedding(size, width, embedding_range)
        self.bias = self.add_weight(shape=[size], initializer="zeros")
        # Locked dropout has one mask for all of a row's positions.
        noise_shape = (None, 1, None) if config.locked_dropout else None
        self.embedding_dropout = keras.layers.Dropout(config.embedding_dropout, noise_shape)
        self.output_dropout = keras.layers.Dropout(config.output_dropout, noise_shape)
        self.word_dropout = WeightDropout(config.word_dropout)
        self.weight_dropout = WeightDropout(config.weight_dropout)
        self.built = True

    @property
    def output_table(self) -> keras.Variable:
        return self.embedding.embeddings if self.untied is None else self.untied.embeddings

    def zero_state(self, batch_size: int) -> list[LayerState]:
        return zero_state(self.lstms, batch_size)

    def call(
        self, ids: tf.Tensor, state: list[LayerState], training: bool = False
    ) -> tuple[tf.Tensor, list[LayerState]]:
        """Turn ids [batch, time] into features [batch, time, width]. Also returns the new state."""
        x = self.embedding(ids)  # [batch, time, width]
        x = self.embedding_dropout(x, training=training)
        if training and self.config.word_dropout:  # a dropped word is dropped wherever it occurs
            kept = self.word_dropout(tf.ones([self.config.vocabulary_size, 1]), training=True)
            x = x * tf.gather(kept, ids)

        dropped = self.weight_dropout.drop_recurrent(self.lstms, training)
        new_state = []
        for layer, layer_state in zip(self.lstms, state, strict=True):
            x, layer_state = run_from_state(layer, x, layer_state, dropped)
            x = self.output_dropout(x, training=training)
            new_state.append(layer_state)
        return x, new_state
