"""An encoder and a decoder, with or without attention."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from course_lib.backend import keras, tf
from course_lib.errors import CourseError
from course_lib.models.attention import AdditiveAttention, Attention, Memory
from course_lib.models.layers import (
    Dropout,
    State,
    built,
    embedding,
    linear,
    lstm,
    project,
    run_encoder,
    run_lstm,
    weights_dropped,
    zero_state,
)

SOS_ID = 1  # every translator's vocabulary begins <unk>, <sos>, <eos>


@dataclass(frozen=True)
class TranslatorConfig:
    """The defaults are the lessons' model without attention.

    `encoder_width` is per direction. With `hand_over`, each encoder layer's final state starts the
    matching decoder layer; without it the decoder starts from zeros. With `normalise`, the
    features are layer-normalised, and so is the memory, after its embeddings are added back.
    `word_dropout` zeroes the embeddings at that share of the positions, on both sides, and
    `weight_dropout` entries of the recurrent matrices. `init_range` draws every matrix uniformly
    from +- that value; None leaves it to Keras.
    """

    source_size: int
    target_size: int
    width: int = 256
    decoder_layers: int = 1
    encoder_layers: int = 1
    encoder_width: int = 128
    bidirectional: bool = True
    hand_over: bool = True
    attention: Literal["dot", "additive"] | None = None
    input_feeding: bool = False
    normalise: bool = True
    embedding_dropout: float = 0.0
    output_dropout: float = 0.0
    word_dropout: float = 0.0
    weight_dropout: float = 0.0
    init_range: float | None = None

    def __post_init__(self) -> None:
        needs_width = self.hand_over or self.attention == "dot" or self.normalise
        if self.attention not in (None, "dot", "additive"):
            raise CourseError(f"Attention is dot, additive or None, not {self.attention!r}.")
        if self.attention is None and (self.input_feeding or not self.hand_over):
            raise CourseError(
                "Input feeding, or a decoder that starts from zeros, needs attention."
            )
        if needs_width and self.encoder_outputs != self.width:
            raise CourseError(
                f"The encoder gives {self.encoder_outputs} numbers, not {self.width}."
            )
        if self.hand_over and self.encoder_layers != self.decoder_layers:
            raise CourseError("To hand its states over, the encoder needs the decoder's depth.")

    @property
    def encoder_outputs(self) -> int:
        return self.encoder_width * (2 if self.bidirectional else 1)

    def vocabulary_sizes(self) -> dict[str, int]:
        return {"source": self.source_size, "target": self.target_size}


class DecoderState(NamedTuple):
    lstms: State
    feed: tf.Tensor  # [batch, width]: the latest features, which input feeding reads


class Translator(keras.Model):
    def __init__(self, config: TranslatorConfig) -> None:
        super().__init__()
        self.config = config
        width, limit, outputs = config.width, config.init_range, config.encoder_outputs
        both_ways = keras.layers.Bidirectional if config.bidirectional else lambda layer: layer
        self.source_embedding = embedding(config.source_size, width, limit or 0.1)
        self.target_embedding = embedding(config.target_size, width, limit or 0.1)
        self.encoder = [
            built(both_ways(lstm(config.encoder_width, limit)), outputs if depth else width)
            for depth in range(config.encoder_layers)
        ]
        self.decoder = [
            built(lstm(width, limit), 2 * width if config.input_feeding and not depth else width)
            for depth in range(config.decoder_layers)
        ]
        if config.attention:
            additive = config.attention == "additive"
            self.attention = AdditiveAttention(width, outputs, limit) if additive else Attention()
            self.combine = linear(width + outputs, width, limit)
        if config.normalise and config.attention:
            self.memory_norm = built(keras.layers.LayerNormalization(), width)
        if config.normalise:
            self.output_norm = built(keras.layers.LayerNormalization(), width)
        self.bias = self.add_weight(shape=[config.target_size], initializer="zeros")
        self.embedding_dropout = Dropout(config.embedding_dropout)
        self.output_dropout = Dropout(config.output_dropout)
        self.word_dropout = Dropout(config.word_dropout, (None, None, 1))
        self.weight_dropout = keras.layers.Dropout(config.weight_dropout)
        self.built = True

    def encode(
        self, source: tf.Tensor, mask: tf.Tensor, training: bool = False
    ) -> tuple[Memory, DecoderState]:
        """Read ids [batch, source] with their float mask; give what the decoder starts with."""
        config = self.config
        x = embedded = self._embed(self.source_embedding, source, training)
        finals = []
        for layer in self.encoder:
            with weights_dropped(layer, self.weight_dropout, training):
                x, final = run_encoder(layer, x, mask)
            finals.append(final)
        if config.normalise and config.attention:
            x = self.memory_norm(x + embedded)
        batch_size = tf.shape(source)[0]
        lstms = finals if config.hand_over else zero_state(self.decoder, batch_size)
        memory = Memory(self.attention.keys(x) if config.attention else x, x, mask)
        return memory, DecoderState(lstms, tf.zeros([batch_size, config.width]))

    def step(
        self, previous: tf.Tensor, state: DecoderState, memory: Memory, training: bool = False
    ) -> tuple[tf.Tensor, DecoderState, tf.Tensor | None]:
        """The decoder, for training and for decoding. `previous` holds ids, [batch, time].

        With input feeding, time must be 1. Returns features [batch, time, width], the next state,
        and attention weights [batch, time, source] if the model has any.
        """
        embedded = self._embed(self.target_embedding, previous, training)
        return self._step(embedded, state, memory, training)

    def call(
        self, source: tf.Tensor, source_mask: tf.Tensor, target: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Teacher forcing: logits [batch, time, vocabulary] for each position of `target`."""
        return self.logits(self.features(source, source_mask, target, training))

    def features(
        self, source: tf.Tensor, source_mask: tf.Tensor, target: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """What `call` turns into logits, [batch, time, width]."""
        memory, state = self.encode(source, source_mask, training)
        previous = tf.pad(target[:, :-1], [[0, 0], [1, 0]], constant_values=SOS_ID)
        embedded = self._embed(self.target_embedding, previous, training)
        if not self.config.input_feeding:
            return self._step(embedded, state, memory, training)[0]
        states = tf.scan(
            lambda state, x: self._step(x[:, None], state, memory, training)[1],
            tf.transpose(embedded, [1, 0, 2]),
            state,
            parallel_iterations=1,  # dropout must draw its numbers in a fixed order
        )
        return tf.transpose(states.feed, [1, 0, 2])

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        return project(features, self.target_embedding.embeddings, self.bias)

    def _embed(self, table: keras.Layer, ids: tf.Tensor, training: bool) -> tf.Tensor:
        x = self.embedding_dropout(table(ids), training=training)
        return self.word_dropout(x, training=training)

    def _step(
        self, embedded: tf.Tensor, state: DecoderState, memory: Memory, training: bool
    ) -> tuple[tf.Tensor, DecoderState, tf.Tensor | None]:
        config = self.config
        x = tf.concat([embedded, state.feed[:, None]], -1) if config.input_feeding else embedded
        lstms, weights = [], None
        for layer, layer_state in zip(self.decoder, state.lstms, strict=True):
            with weights_dropped(layer, self.weight_dropout, training):
                x, layer_state = run_lstm(layer, x, layer_state, training)
            lstms.append(layer_state)
        if config.attention:
            context, weights = self.attention.attend(x, memory)
            x = self.combine(tf.concat([x, context], -1))
        if config.normalise:
            x = self.output_norm(x)
        x = self.output_dropout(x, training=training)
        return x, DecoderState(lstms, x[:, -1]), weights
