"""From a trained model to text: translation by beam search, and sampling."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from course_lib.backend import tf
from course_lib.batching import pad
from course_lib.batching.base import require_positive
from course_lib.data.vocabulary import EOS, SOS, UNK
from course_lib.errors import CourseError
from course_lib.models.beam import Hypothesis, beam_search
from course_lib.models.language_model import LanguageModel
from course_lib.models.saved import TextModel
from course_lib.models.translator import Translator

MAX_SOURCE = 1000  # tokens in a sentence to translate
MAX_OUTPUT = 100  # ids in a translation
MAX_BEAM = 1000
_SENTENCES, _ROWS = 128, 640  # the most in a batch


class Translation(NamedTuple):
    text: str
    score: float  # log-probability / length ** alpha, where the length counts `<eos>`


class Decoder:
    """Translates by beam search; a beam of 1 is greedy. Keep one: it is compiled once.

    With `alpha` at 1, hypotheses are ranked by their mean log-probability. At 0 they are ranked
    by their total, which favours short ones. `<unk>` and `<sos>` are never written.
    """

    def __init__(self, model: TextModel, *, beam: int = 1, alpha: float = 1.0) -> None:
        if not isinstance(network := model.network, Translator):
            raise CourseError("This is a language model, which cannot translate; try generate.")
        if not 1 <= beam <= MAX_BEAM:
            raise CourseError(f"A beam is from 1 to {MAX_BEAM} wide, not {beam}.")
        if not 0 <= alpha <= 5:
            raise CourseError(f"Length normalisation's alpha is from 0 to 5, not {alpha}.")
        self._source, self._target = model.codecs["source"], model.codecs["target"]
        self._beam, self._alpha = beam, alpha
        vocabulary = self._target.vocabulary
        banned = np.isin(np.arange(len(vocabulary)), [vocabulary[SOS], vocabulary[UNK]])
        penalty = tf.constant(np.where(banned, -np.inf, 0), tf.float32)

        def step(memory: Any, state: Any, sentences: Any, parents: Any, previous: Any) -> Any:
            memory = tf.nest.map_structure(lambda part: tf.gather(part, sentences), memory)
            state = tf.nest.map_structure(lambda part: tf.gather(part, parents), state)
            features, state, _ = network.step(previous[:, None], state, memory)
            log_p = tf.nn.log_softmax(network.logits(features)[:, 0]) + penalty
            return tf.math.top_k(log_p, min(beam, len(vocabulary))), state

        # Concrete functions take any batch shape, and are quicker to call than a `tf.function`.
        source = [tf.TensorSpec([None, None], kind) for kind in (tf.int32, tf.float32)]
        self._encode = tf.function(network.encode, autograph=False).get_concrete_function(*source)
        encoded = tf.nest.map_structure(tf.TensorSpec.from_tensor, self._encode.structured_outputs)
        rows = [tf.TensorSpec([None], tf.int32)] * 3
        self._step = tf.function(step, autograph=False).get_concrete_function(*encoded, *rows)

    def translate(self, sentences: Sequence[str]) -> list[str]:
        """One translation for each raw sentence, in order. A blank sentence stays blank."""
        return [best[0].text if best else "" for best in self.n_best(sentences)]

    def n_best(self, sentences: Sequence[str]) -> list[list[Translation]]:
        """For each raw sentence, all of its beam, the best first. A blank sentence has none."""
        ids = [self._source.encode(sentence) for sentence in sentences]
        if (longest := max(map(len, ids), default=0) - 1) > MAX_SOURCE:
            raise CourseError(
                f"A line has {longest} tokens, over the limit of {MAX_SOURCE}; "
                "put one sentence on each line."
            )
        order = sorted((i for i in range(len(ids)) if len(ids[i]) > 1), key=lambda i: len(ids[i]))
        size = min(_SENTENCES, max(1, _ROWS // self._beam))
        outputs: list[list[Translation]] = [[] for _ in ids]
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            for i, found in zip(rows, self.search([ids[i] for i in rows]), strict=True):
                outputs[i] = [Translation(self._target.decode(h.ids), h.score) for h in found]
        return outputs

    def search(
        self, sources: Sequence[Sequence[int]], max_length: int = MAX_OUTPUT
    ) -> list[list[Hypothesis]]:
        """`n_best` for one batch, from ids to ids."""
        memory, state = self._encode(*map(tf.constant, pad(sources)))

        def advance(*rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            nonlocal state
            best, state = self._step(memory, state, *(tf.constant(r, tf.int32) for r in rows))
            return best.values.numpy(), best.indices.numpy()

        sos, eos = self._target.vocabulary[SOS], self._target.vocabulary[EOS]
        return beam_search(
            advance,
            len(sources),
            beam=self._beam,
            sos=sos,
            eos=eos,
            max_length=max_length,
            alpha=self._alpha,
        )


def generate(
    model: TextModel,
    prompt: str,
    *,
    length: int = 50,
    temperature: float = 1.0,
    top_k: int | None = None,
    seed: int | None = None,
) -> str:
    """The prompt as the model reads it, and `length` sampled tokens. `<eos>` starts a new line.

    The logits are divided by `temperature`; at 0, the likeliest token is always taken. With
    `top_k`, only that many of the likeliest tokens can be drawn.
    """
    if not 0 <= temperature < np.inf:
        raise CourseError(f"A temperature is a number from 0 up, not {temperature}.")
    require_positive(top_k=1 if top_k is None else top_k)
    if not isinstance(network := model.network, LanguageModel):
        raise CourseError("This is a translator, which cannot continue a text; try translate.")
    codec = model.codecs["text"]
    eos = codec.vocabulary[EOS]
    random = np.random.default_rng(seed)
    lines = [codec.tokeniser.split(line) for line in prompt.split("\n")]
    unread = [eos, *codec.stream(prompt.split("\n"))[:-1]]
    state = network.zero_state(1)
    for _ in range(length):
        features, state = network(tf.constant([unread], tf.int32), state)
        logits = network.logits(features[:, -1:])[0, 0].numpy()
        if top_k:
            logits[np.argsort(-logits, kind="stable")[top_k:]] = -np.inf
        noise = random.gumbel(size=len(logits))  # the largest sum is then a draw from the softmax
        unread = [int(np.argmax(logits + temperature * noise))]
        if unread == [eos]:
            lines.append([])
        else:
            lines[-1] += codec.vocabulary.decode(unread)
    return "\n".join(map(codec.tokeniser.join, lines))
