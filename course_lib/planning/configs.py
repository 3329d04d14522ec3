"""The settings of the course's networks. `train` fills in the sizes of the vocabularies.

Each config's `layer_weights` counts, for each side, the weights in the matrices that a token of
that side is multiplied by, apart from the softmax's. The estimates of time and memory use it.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from course_lib.errors import CourseError
from course_lib.limits import MAX_WINDOW

Config: TypeAlias = Any  # one of the dataclasses below, or one that a user registered
Cell = Literal["rnn", "gru", "lstm"]
MATRICES = {"rnn": 1, "gru": 3, "lstm": 4}  # that each cell applies to its input, and to its state
SIZE_FIELDS = {"text": "vocabulary_size", "source": "source_size", "target": "target_size"}


def vocabulary_sizes(config: Config) -> dict[str, int]:
    """The size for "text" in a language model, or for "source" and "target" in a translator."""
    present = {side: name for side, name in SIZE_FIELDS.items() if hasattr(config, name)}
    return {side: getattr(config, name) for side, name in present.items()}


@dataclass(frozen=True)
class LanguageModelConfig:
    """A recurrent language model. The last three dropouts are Merity, Keskar and Socher's."""

    vocabulary_size: int = 0
    width: int = 256
    layers: int = 1
    tied: bool = True  # the softmax uses the embedding's matrix
    embedding_dropout: float = 0.0
    output_dropout: float = 0.0
    locked_dropout: bool = False  # a row keeps those two masks for a whole window
    word_dropout: float = 0.0  # on whole rows of the embedding
    weight_dropout: float = 0.0  # on entries of the recurrent matrices
    init_range: float | None = None  # matrices start uniform in +- this; None leaves it to Keras
    cell: Cell = "lstm"

    def __post_init__(self) -> None:
        _require_cell(self.cell)

    def layer_weights(self) -> list[int]:
        return [self.layers * MATRICES[self.cell] * 2 * self.width**2]


@dataclass(frozen=True)
class TranslatorConfig:
    """A recurrent encoder and decoder. The defaults are the lessons' model without attention."""

    source_size: int = 0
    target_size: int = 0
    width: int = 256
    decoder_layers: int = 1
    encoder_layers: int = 1
    encoder_width: int = 128  # of each direction
    bidirectional: bool = True
    hand_over: bool = True  # the decoder starts from the encoder's final states, and not from zeros
    attention: Literal["dot", "additive"] | None = None
    input_feeding: bool = False
    normalise: bool = True  # layer-normalise the features, and the memory plus its embeddings
    embedding_dropout: float = 0.0
    output_dropout: float = 0.0
    word_dropout: float = 0.0  # the share of positions whose embedding is zeroed, on both sides
    weight_dropout: float = 0.0  # on entries of the recurrent matrices
    init_range: float | None = None  # matrices start uniform in +- this; None leaves it to Keras
    cell: Cell = "lstm"

    def __post_init__(self) -> None:
        _require_cell(self.cell)
        if self.attention not in (None, "dot", "additive"):
            raise CourseError(f"Attention is dot, additive or None, not {self.attention!r}.")
        if self.attention is None and (self.input_feeding or not self.hand_over):
            raise CourseError(
                "Input feeding, or a decoder that starts from zeros, needs attention."
            )
        widths_must_agree = self.hand_over or self.attention == "dot" or self.normalise
        if widths_must_agree and self.encoder_outputs != self.width:
            raise CourseError(
                f"The encoder gives {self.encoder_outputs} numbers, not {self.width}; "
                "change encoder_width together with width."
            )
        if self.hand_over and self.encoder_layers != self.decoder_layers:
            raise CourseError("To hand its states over, the encoder needs the decoder's depth.")

    @property
    def encoder_outputs(self) -> int:
        """The width of the encoder's output, with both directions side by side."""
        return self.encoder_width * (2 if self.bidirectional else 1)

    def layer_weights(self) -> list[int]:
        inputs = self.width + (self.encoder_layers - 1) * self.encoder_outputs  # of all layers
        states = self.encoder_layers * self.encoder_width
        encoder = self.encoder_outputs * (inputs + states)
        decoder = 2 * self.decoder_layers * self.width**2
        if self.input_feeding:
            decoder += self.width**2
        return [MATRICES[self.cell] * encoder, MATRICES[self.cell] * decoder]


class BlockConfig:
    """What a Transformer and a GPT share: the settings of a block of attention and dense layers."""

    width: int
    heads: int
    feed_forward: int  # the inner width of the dense layers
    embedding_dropout: float
    output_dropout: float  # on the output of each part of a block, before it is added

    def __post_init__(self) -> None:
        if self.heads < 1 or self.width % self.heads != 0:
            raise CourseError(
                f"The heads share the width equally, so `width` {self.width} needs a `heads` that "
                f"divides it, not {self.heads}."
            )

    def block_weights(self) -> int:
        """Count the weights of self-attention's four matrices and of the two dense layers."""
        return 4 * self.width**2 + 2 * self.width * self.feed_forward


@dataclass(frozen=True)
class TransformerConfig(BlockConfig):
    """An encoder and a decoder, each a stack of blocks."""

    source_size: int = 0
    target_size: int = 0
    width: int = 192
    heads: int = 4
    feed_forward: int = 384
    encoder_layers: int = 2
    decoder_layers: int = 2
    embedding_dropout: float = 0.0
    output_dropout: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.encoder_layers < 1 or self.decoder_layers < 1:
            raise CourseError("A Transformer needs a layer in its encoder and in its decoder.")

    def layer_weights(self) -> list[int]:
        # In cross-attention the source gives keys and values, and the target queries and outputs.
        cross_attention = self.decoder_layers * 2 * self.width**2
        source = self.encoder_layers * self.block_weights() + cross_attention
        target = self.decoder_layers * self.block_weights() + cross_attention + self.width**2
        return [source, target]


@dataclass(frozen=True)
class GPTConfig(BlockConfig):
    """A language model that is one stack of blocks, with causal attention."""

    vocabulary_size: int = 0
    width: int = 256
    heads: int = 4
    feed_forward: int = 512
    layers: int = 2
    window: int = 64  # the positions that each one attends to, itself included
    embedding_dropout: float = 0.0
    output_dropout: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        head_width = self.width // self.heads
        if head_width % 2 != 0:
            raise CourseError(
                f"Rotary positions turn pairs of entries, so a head needs an even width; `width` "
                f"{self.width} and `heads` {self.heads} give {head_width}."
            )
        if self.layers < 1 or not 2 <= self.window <= MAX_WINDOW:
            raise CourseError(f"A GPT needs a layer, and a `window` of 2 to {MAX_WINDOW:,} tokens.")

    def layer_weights(self) -> list[int]:
        return [self.layers * self.block_weights() + self.width**2]


def _require_cell(cell: str) -> None:
    if cell not in MATRICES:
        raise CourseError(f"`cell` is rnn, gru or lstm, not {cell!r}.")
