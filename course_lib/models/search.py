"""From a translator to text, by beam search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from course_lib.arguments import as_list, require_positive
from course_lib.backend import tf
from course_lib.batching import pad
from course_lib.data.vocabulary import EOS, SOS
from course_lib.errors import CourseError
from course_lib.limits import MAX_BEAM, MAX_SOURCE
from course_lib.models.beam import Hypothesis, beam_search
from course_lib.models.interfaces import Memory, State, TranslatorProtocol
from course_lib.models.saved import TextModel
from course_lib.progress import at_lines, note


class Translation(NamedTuple):
    text: str
    score: float  # log-probability / length ** alpha, where the length counts `<eos>`


class Decoder:
    """Translates by beam search; a beam of 1 is greedy. Keep one: it is compiled once.

    With `alpha` at 1, hypotheses are ranked by their mean log-probability. At 0 they are ranked
    by their total, which favours short ones. By default it is the model's own, which is 1 unless
    another was saved. `<unk>` and `<sos>` are never written.
    A translation is cut at `max_length` ids: by default three times its source's, and at least 100.
    """

    def __init__(
        self,
        model: TextModel,
        *,
        beam: int = 1,
        alpha: float | None = None,
        max_length: int | None = None,
    ) -> None:
        if not model.translates:
            raise CourseError("This is a language model, which cannot translate; try generate.")
        if not 1 <= beam <= MAX_BEAM:
            raise CourseError(f"A beam is from 1 to {MAX_BEAM} wide, not {beam}.")
        alpha = model.alpha if alpha is None else alpha
        if not 0 <= alpha <= 5:
            raise CourseError(f"Length normalisation's alpha is from 0 to 5, not {alpha}.")
        if max_length is not None:
            require_positive(max_length=max_length)
        self._source, self._target = model.codecs["source"], model.codecs["target"]
        self._beam, self._alpha, self._max_length = beam, alpha, max_length
        self._sos, self._eos = self._target.vocabulary[SOS], self._target.vocabulary[EOS]
        self._compile(model.network)

    def translate(self, sentences: str | Sequence[str]) -> list[str]:
        """Return the best translation of each raw sentence. A blank sentence stays blank."""
        return [beam[0].text if beam else "" for beam in self.n_best(sentences)]

    def n_best(self, sentences: str | Sequence[str]) -> list[list[Translation]]:
        """Return all of each raw sentence's beam, the best first. A blank sentence has none."""
        sources = [self._source.encode(sentence) for sentence in as_list(sentences)]
        lengths = [len(ids) - 1 for ids in sources]  # without <eos>
        if too_long := [line for line, length in enumerate(lengths, 1) if length > MAX_SOURCE]:
            raise CourseError(
                f"The text is over the limit of {MAX_SOURCE} tokens on {at_lines(too_long)}; "
                "put one sentence on each line."
            )
        # Sentences of like length share a batch, so that it has little padding.
        order = [row for row, length in enumerate(lengths) if length > 0]
        order.sort(key=lambda row: lengths[row])
        batch_size = min(128, max(1, 640 // self._beam))
        beams: list[list[Hypothesis]] = [[] for _ in sources]
        for start in range(0, len(order), batch_size):
            rows = order[start : start + batch_size]
            found = self.search([sources[row] for row in rows])
            for row, beam in zip(rows, found, strict=True):
                beams[row] = beam

        cut = [line for line, beam in enumerate(beams, 1) if beam and beam[0].ids[-1] != self._eos]
        if cut:
            note(f"Cut short: the translation of {at_lines(cut)}. --max-length sets the limit.")
        decode = self._target.decode
        return [[Translation(decode(ids), score) for ids, score in beam] for beam in beams]

    def search(
        self, sources: Sequence[Sequence[int]], max_length: int | None = None
    ) -> list[list[Hypothesis]]:
        """Like `n_best`, but for one batch, and from ids to ids."""
        source, mask = pad(sources)
        memory, state = self._encode(tf.constant(source), tf.constant(mask))

        def advance(*arrays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            nonlocal state
            sentences, parents, previous = (tf.constant(array, tf.int32) for array in arrays)
            best, state = self._step(memory, state, sentences, parents, previous)
            return best.values.numpy(), best.indices.numpy()

        limits = [max_length or self._max_length or max(100, 3 * len(ids)) for ids in sources]
        return beam_search(
            advance, limits, beam=self._beam, sos=self._sos, eos=self._eos, alpha=self._alpha
        )

    def _compile(self, network: TranslatorProtocol) -> None:
        """Trace the encoder, and one step of the decoder, for batches of any shape."""
        vocabulary_size = len(self._target.vocabulary)
        banned = np.isin(np.arange(vocabulary_size), self._target.unwritable())
        penalty = tf.constant(np.where(banned, -np.inf, 0), tf.float32)

        def step(
            memory: Memory,
            state: State,
            sentences: tf.Tensor,
            parents: tf.Tensor,
            previous: tf.Tensor,
        ) -> tuple[tuple[tf.Tensor, tf.Tensor], State]:
            # Each hypothesis takes its sentence's memory, and its parent's state.
            memory = tf.nest.map_structure(lambda part: tf.gather(part, sentences), memory)
            state = tf.nest.map_structure(lambda part: tf.gather(part, parents), state)
            features, state, _ = network.step(previous[:, None], state, memory)
            log_p = tf.nn.log_softmax(network.logits(features)[:, 0]) + penalty
            return tf.math.top_k(log_p, min(self._beam, vocabulary_size)), state

        # A concrete function is quicker to call than a `tf.function`.
        self._encode = tf.function(network.encode, autograph=False).get_concrete_function(
            tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None], tf.float32)
        )
        memory, state = tf.nest.map_structure(_growing_spec, self._encode.structured_outputs)
        rows = tf.TensorSpec([None], tf.int32)
        self._step = tf.function(step, autograph=False).get_concrete_function(
            memory, state, rows, rows, rows
        )


def _growing_spec(tensor: tf.Tensor) -> tf.TensorSpec:
    """The tensor's shape and type, but an empty axis may grow, as a Transformer's cache does."""
    return tf.TensorSpec([size or None for size in tensor.shape], tensor.dtype)
