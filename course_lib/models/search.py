"""From a translator to text, by beam search."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from course_lib.arguments import as_list
from course_lib.backend import tf
from course_lib.batching import pad
from course_lib.data.source_text import SourceCleaner, split_sentences
from course_lib.data.vocabulary import EOS, SOS
from course_lib.data.writing_systems import is_unspaced
from course_lib.errors import CourseError
from course_lib.limits import MAX_SOURCE
from course_lib.models.beam import Hypothesis, beam_search
from course_lib.models.interfaces import Memory, State, TranslatorProtocol
from course_lib.models.options import check_search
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
    Sources are first cleaned into the form that training had. With the model's `by_sentence`,
    the sentences of a line are translated apart, and their scores are added.
    """

    def __init__(
        self,
        model: TextModel,
        *,
        beam: int = 1,
        alpha: float | None = None,
        max_length: int | None = None,
    ) -> None:
        alpha = model.alpha if alpha is None else alpha
        check_search(model.codecs, beam, alpha, max_length)
        self._source, self._target = model.codecs["source"], model.codecs["target"]
        self._beam, self._alpha, self._max_length = beam, alpha, max_length
        self._sos, self._eos = self._target.vocabulary[SOS], self._target.vocabulary[EOS]
        self._by_sentence = model.by_sentence
        self.clean = SourceCleaner(self._source).clean
        self._compile(model.network)

    def translate(self, sentences: str | Sequence[str]) -> list[str]:
        """Return the best translation of each raw sentence. A blank sentence stays blank."""
        return [beam[0].text if beam else "" for beam in self.n_best(sentences)]

    def n_best(
        self, sentences: str | Sequence[str], first_line: int = 1
    ) -> list[list[Translation]]:
        """Return all of each raw sentence's beam, the best first. A blank sentence has none.

        Messages number the sentences from `first_line`.
        """
        lines = dict(enumerate(map(self.read, as_list(sentences)), first_line))
        if too_long := [number for number, parts in lines.items() if is_too_long(parts)]:
            raise CourseError(
                f"The text is over the limit of {MAX_SOURCE} tokens on {at_lines(too_long)}; "
                "put one sentence on each line."
            )
        beams = iter(self._search_in_batches([ids for parts in lines.values() for ids in parts]))
        found = {number: [next(beams) for _ in parts] for number, parts in lines.items()}
        cut = [n for n in found if any(beam[0].ids[-1] != self._eos for beam in found[n])]
        if cut:
            note(f"Cut short: the translation of {at_lines(cut)}. --max-length sets the limit.")
        return [self._join(parts) for parts in found.values()]

    def read(self, line: str) -> list[list[int]]:
        """The ids of each part of a raw line that is translated alone. A blank line has none."""
        text = self.clean(line)
        if not text:
            return []
        parts = split_sentences(text) if self._by_sentence else [text]
        return [self._source.encode(part) for part in parts]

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

    def _search_in_batches(self, sources: list[list[int]]) -> list[list[Hypothesis]]:
        """Sentences of like length share a batch, so that it has little padding."""
        order = sorted(range(len(sources)), key=lambda row: len(sources[row]))
        batch_size = min(128, max(1, 640 // self._beam))
        beams: list[list[Hypothesis]] = [[] for _ in sources]
        for start in range(0, len(order), batch_size):
            rows = order[start : start + batch_size]
            found = self.search([sources[row] for row in rows])
            for row, beam in zip(rows, found, strict=True):
                beams[row] = beam
        return beams

    def _join(self, beams: list[list[Hypothesis]]) -> list[Translation]:
        """The best translations of a line, from the beam of each of its sentences."""
        decode = self._target.decode
        parts = [[Translation(decode(ids), score) for ids, score in beam] for beam in beams]
        best = parts[0] if parts else []
        for part in parts[1:]:
            space = "" if is_unspaced([best[0].text, part[0].text]) else " "
            joined = [
                Translation(start.text + space + end.text, start.score + end.score)
                for start, end in product(best, part)
            ]
            best = sorted(joined, key=lambda translation: -translation.score)[: self._beam]
        return best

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


def is_too_long(parts: list[list[int]]) -> bool:
    """Whether a line, as `Decoder.read` gives it, is more than a decoder takes."""
    return any(len(ids) - 1 > MAX_SOURCE for ids in parts)  # without <eos>


def _growing_spec(tensor: tf.Tensor) -> tf.TensorSpec:
    """The tensor's shape and type, but an empty axis may grow, as a Transformer's cache does."""
    return tf.TensorSpec([size or None for size in tensor.shape], tensor.dtype)
