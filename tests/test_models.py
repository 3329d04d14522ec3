import numpy as np
import pytest

from course_lib import CourseError
from course_lib.backend import keras, tf
from course_lib.batching import pad
from course_lib.data import Codec, Tokeniser
from course_lib.models import (
    GreedyDecoder,
    LanguageModel,
    LanguageModelConfig,
    TextModel,
    Translator,
    TranslatorConfig,
    generate,
)
from course_lib.training import preset

STACKED = {"encoder_layers": 2, "decoder_layers": 2}
VARIANTS = {
    "stacked, one way": {**STACKED, "bidirectional": False, "encoder_width": 6, "normalise": False},
    "stacked, both ways": STACKED,
    "dot": {"attention": "dot"},
    "additive": {"attention": "additive"},
    "additive, fed": {
        "attention": "additive",
        "input_feeding": True,
        "decoder_layers": 2,
        "hand_over": False,
        "encoder_width": 5,
        "normalise": False,
    },
}
CODEC = Codec.build(Tokeniser(), ["a b c d e"])


def scrambled(network):
    """Biases start at zero, which would hide a missing mask."""
    random = np.random.default_rng(0)
    network.set_weights([random.normal(0, 0.7, w.shape) for w in network.weights])
    return network


@pytest.fixture(scope="module", params=VARIANTS)
def translator(request):
    options = {"width": 6, "encoder_width": 3, "output_dropout": 0.5, **VARIANTS[request.param]}
    return scrambled(Translator(TranslatorConfig(8, 8, **options)))


def test_padding_changes_nothing(translator):
    alone, beside = pad([[4, 5]]), pad([[4, 5], [4, 5, 6, 7]])
    target = np.array([[3, 4, 2]] * 2, np.int32)
    (_, state_alone), (memory, state) = translator.encode(*alone), translator.encode(*beside)
    for one, both in zip(tf.nest.flatten(state_alone), tf.nest.flatten(state), strict=True):
        np.testing.assert_allclose(one[0], both[0], atol=1e-5)
    logits = translator(*beside, target)
    np.testing.assert_allclose(translator(*alone, target[:1])[0], logits[0], atol=1e-4)
    assert not np.allclose(logits[0], logits[1], atol=1e-4), "the source is ignored"
    if translator.config.attention:
        weights = translator.step(target[:, :1], state, memory)[2].numpy()
        assert not weights[0, :, 2:].any()
        np.testing.assert_allclose(weights.sum(-1), 1, atol=1e-6)


def test_step_by_step_logits_equal_teacher_forced_ones(translator):
    source, target = pad([[4, 5, 2], [0, 2]]), np.array([[3, 4, 2], [6, 7, 2]], np.int32)
    forced = translator(*source, target)
    memory, state = translator.encode(*source)
    for t, previous in enumerate([np.ones((2, 1), np.int32), target[:, :1], target[:, 1:2]]):
        features, state, _ = translator.step(previous, state, memory)
        np.testing.assert_allclose(translator.logits(features)[:, 0], forced[:, t], atol=1e-4)


def test_every_weight_gets_a_gradient(translator):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(translator(*pad([[4, 5, 2]]), np.array([[3, 4, 2]], np.int32)) ** 2)
    for gradient in tape.gradient(loss, translator.trainable_variables):
        assert np.any(tf.convert_to_tensor(gradient))


def test_greedy_decoding_takes_the_best_allowed_token_whatever_the_batch(translator):
    decoder = GreedyDecoder(TextModel(translator, {"source": CODEC, "target": CODEC}))
    sentences = ["a b c d", "", "e", " ", "zebra a"]
    outputs = decoder.translate(sentences)
    assert outputs == [decoder.translate([sentence])[0] for sentence in sentences]
    assert outputs[1] == outputs[3] == ""
    assert decoder.decode.experimental_get_tracing_count() == 1
    ids = np.array([CODEC.encode(outputs[0])[:20]], np.int32)
    logits = translator(*pad([CODEC.encode(sentences[0])]), ids)
    assert (2 + np.argmax(logits[..., 2:], -1) == ids).all()
    with pytest.raises(CourseError, match="over the limit"):
        decoder.translate(["a " * 1001])


@pytest.mark.parametrize("tied", [True, False])
def test_a_language_model_carries_its_state(tied):
    model = scrambled(LanguageModel(LanguageModelConfig(8, width=5, layers=2, tied=tied)))
    ids, state, pieces = np.array([[1, 0, 3, 4], [7, 6, 5, 4]]), model.zero_state(2), []
    for piece in (ids[:, :3], ids[:, 3:]):
        features, state = model(piece, state)
        pieces.append(model.logits(features))
    whole = model.logits(model(ids, model.zero_state(2))[0])
    np.testing.assert_allclose(tf.concat(pieces, 1), whole, atol=1e-5)
    assert model.count_params() == 8 * 5 * (1 if tied else 2) + 8 + 2 * 4 * 5 * 11


def test_sampling_follows_the_softmax_and_the_seed():
    network = LanguageModel(LanguageModelConfig(8, width=2))
    network.embedding.embeddings.assign(np.zeros((8, 2)))
    network.bias.assign(np.log([1e-30] * 3 + [0.75, 0.25] + [1e-30] * 3))
    model = TextModel(network, {"text": CODEC})
    words = generate(model, "zebra", length=300, seed=0).split()
    assert words[0] == "zebra" and set(words[1:]) == {"a", "b"}
    assert words.count("a") / 300 == pytest.approx(0.75, abs=0.08)
    assert generate(model, "zebra", length=20, seed=0).split() == words[:21]
    assert generate(model, "zebra", length=20, seed=1).split() != words[:21]


@pytest.mark.parametrize(
    ("name", "count"), [("lm", 4_452_400), ("seq2seq", 47_910_816), ("attention", 58_397_600)]
)
def test_the_book_presets_have_the_books_parameter_counts(name, count):
    recipe = preset(name, "book")
    if name == "lm":
        network = LanguageModel(LanguageModelConfig(*recipe.max_sizes, **recipe.network))
    else:
        network = Translator(TranslatorConfig(*recipe.max_sizes, **recipe.network))
    assert network.count_params() == count
    for weight in network.weights:
        assert np.abs(weight).max() <= 0.05 or set(np.unique(weight)) == {0, 1}  # forget bias


@pytest.mark.parametrize(
    "options",
    [
        {"attention": "cosine"},
        {"input_feeding": True},
        {"hand_over": False},
        {"encoder_width": 100},
        {"decoder_layers": 2},
    ],
)
def test_impossible_architectures_are_refused(options):
    with pytest.raises(CourseError):
        TranslatorConfig(8, 8, **options)


def test_keras_runs_on_tensorflow_whatever_the_user_has_set(python):
    assert keras.backend.backend() == "tensorflow"
    script = "import os; from course_lib.backend import keras; "
    script += "print(keras.backend.backend(), os.environ['TF_FORCE_GPU_ALLOW_GROWTH'])"
    result = python("-c", script, KERAS_BACKEND="torch")
    assert (result.stdout, result.stderr) == ("tensorflow true\n", "")
