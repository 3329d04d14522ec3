"""From a trained model to text: greedy translation, and sampling."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib.backend import tf
from course_lib.batching import pad
from course_lib.data.vocabulary import EOS, SOS, UNK
from course_lib.errors import CourseError
from course_lib.models.language_model import LanguageModel
from course_lib.models.saved import TextModel
from course_lib.models.translator import Translator

MAX_SOURCE = 1000  # tokens in a sentence to translate
MAX_OUTPUT = 100  # ids in a translation
_BATCH_SIZE = 128


class GreedyDecoder:
    """Translates by always taking the likeliest next token. Keep one: it is compiled once."""

    def __init__(self, model: TextModel) -> None:
        if not isinstance(network := model.network, Translator):
            raise CourseError("This is a language model, which cannot translate; try generate.")
        self._source, self._target = model.codecs["source"], model.codecs["target"]
        sos, eos, unk = (self._target.vocabulary[token] for token in (SOS, EOS, UNK))
        banned = np.isin(np.arange(len(self._target.vocabulary)), [sos, unk])

        @tf.function(
            input_signature=[tf.TensorSpec([None, None], t) for t in (tf.int32, tf.float32)],
            autograph=False,
        )
        def decode(source: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
            memory, state = network.encode(source, mask)

            def unfinished(ids: tf.Tensor, _: Any) -> tf.Tensor:
                return ~tf.reduce_all(tf.reduce_any(ids == eos, axis=1))

            def extend(ids: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
                features, state, _ = network.step(ids[:, -1, None], state, memory)
                logits = tf.where(banned, -np.inf, network.logits(features))
                return tf.concat([ids, tf.argmax(logits, -1, tf.int32)], 1), state

            start = tf.fill([tf.shape(source)[0], 1], sos), state
            shapes = tf.TensorShape([None, None]), tf.nest.map_structure(lambda t: t.shape, state)
            ids, _ = tf.while_loop(unfinished, extend, start, shapes, maximum_iterations=MAX_OUTPUT)
            return ids[:, 1:]

        self.decode = decode

    def translate(self, sentences: Sequence[str]) -> list[str]:
        """One translation for each raw sentence, in order. A blank sentence stays blank."""
        ids = [self._source.encode(sentence) for sentence in sentences]
        if (longest := max(map(len, ids), default=0) - 1) > MAX_SOURCE:
            raise CourseError(
                f"A line has {longest} tokens, over the limit of {MAX_SOURCE}; "
                "put one sentence on each line."
            )
        order = sorted((i for i in range(len(ids)) if len(ids[i]) > 1), key=lambda i: len(ids[i]))
        outputs = [""] * len(ids)
        for start in range(0, len(order), _BATCH_SIZE):
            rows = order[start : start + _BATCH_SIZE]
            decoded = self.decode(*pad([ids[i] for i in rows])).numpy()
            for i, output in zip(rows, decoded, strict=True):
                outputs[i] = self._target.decode(output)
        return outputs


def generate(model: TextModel, prompt: str, *, length: int = 50, seed: int | None = None) -> str:
    """The prompt as the model reads it, and `length` sampled tokens. `<eos>` starts a new line."""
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
        unread = [int(np.argmax(logits + random.gumbel(size=len(logits))))]  # a softmax draw
        if unread == [eos]:
            lines.append([])
        else:
            lines[-1] += codec.vocabulary.decode(unread)
    return "\n".join(map(codec.tokeniser.join, lines))
