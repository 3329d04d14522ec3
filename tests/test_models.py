from itertools import product

import numpy as np
import pytest

from course_lib import CourseError
from course_lib.backend import keras, tf
from course_lib.batching import pad
from course_lib.data import Codec, Tokeniser
from course_lib.models import (
    Decoder,
    LanguageModel,
    LanguageModelConfig,
    TextModel,
    Transformer,
    TransformerConfig,
    Translator,
    TranslatorConfig,
    generate,
)
from course_lib.models.beam import beam_search
from course_lib.planning.architectures import least_weights
from course_lib.training import preset

STACKED = {"encoder_layers": 2, "decoder_layers": 2}
VARIANTS = {
    "stacked, one way": {**STACKED, "bidirectional": False, "encoder_width": 6, "normalise": False},
    "stacked, both ways": STACKED,
    "dot": {"attention": "dot"},
    "gru": {**STACKED, "attention": "dot", "cell": "gru"},
    "rnn": {"cell": "rnn"},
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


@pytest.fixture(scope="module", params=[*VARIANTS, "transformer"])
def translator(request):
    if request.param == "transformer":
        return scrambled(Transformer(TransformerConfig(8, 8, 6, 2, 5, output_dropout=0.5)))
    options = {"width": 6, "encoder_width": 3, "output_dropout": 0.5, **VARIANTS[request.param]}
    return scrambled(Translator(TranslatorConfig(8, 8, **options)))


@pytest.mark.parametrize("alpha", [0, 1])
def test_a_wide_beam_equals_exhaustive_search(translator, alpha):
    source, words = [4, 5, 2], range(3, 8)
    outputs = [[*start, 2] for n in range(3) for start in product(words, repeat=n)]
    outputs += map(list, product(words, repeat=3))  # cut off by the limit
    target, mask = pad(outputs)
    log_p = tf.nn.log_softmax(translator(*pad([source] * len(outputs)), target))
    scores = np.sum(tf.gather(log_p, target, batch_dims=2) * mask, 1) / mask.sum(1) ** alpha
    decoder = Decoder(
        TextModel(translator, {"source": CODEC, "target": CODEC}), beam=200, alpha=alpha
    )
    (found,) = decoder.search([source], max_length=3)
    assert found[0].ids == outputs[scores.argmax()]
    assert [h.score for h in found] == sorted((h.score for h in found), reverse=True)
    wanted = dict(zip(map(tuple, outputs), scores, strict=True))
    assert {tuple(h.ids): h.score for h in found} == pytest.approx(wanted, abs=1e-3)


def test_a_sentences_beam_does_not_depend_on_its_batch(translator):
    decoder = Decoder(TextModel(translator, {"source": CODEC, "target": CODEC}), beam=3)
    sources = [[3, 2], [4, 5, 6, 7, 2], [7, 7, 2], [5, 3, 4, 2]]
    for source, together in zip(sources, decoder.search(sources, max_length=6), strict=True):
        (alone,) = decoder.search([source], max_length=6)
        assert [h.ids for h in alone] == [h.ids for h in together] and len(alone) == 3


@pytest.mark.parametrize(
    ("beam", "alpha", "ids", "score"),
    [(2, 1, [3, 2], -0.458), (2, 0, [2], -0.511), (1, 1, [2], -0.511)],
)
def test_an_early_end_does_not_stop_the_search(beam, alpha, ids, score):
    def advance(sentences, parents, previous):  # first: end 0.6, a 0.4; after a: end 1.0
        log_p = np.where(previous[:, None] == 1, np.log([0.6, 0.4]), [0, -np.inf])
        return log_p[:, :beam], np.tile([2, 3], (len(previous), 1))[:, :beam]

    (found,) = beam_search(advance, [9], beam=beam, sos=1, eos=2, alpha=alpha)
    assert found[0] == (ids, pytest.approx(score, abs=1e-3))


def test_padding_changes_nothing(translator):
    alone, beside = pad([[4, 5]]), pad([[4, 5], [4, 5, 6, 7]])
    target = np.array([[3, 4, 2]] * 2, np.int32)
    (_, state_alone), (memory, state) = translator.encode(*alone), translator.encode(*beside)
    for one, both in zip(tf.nest.flatten(state_alone), tf.nest.flatten(state), strict=True):
        np.testing.assert_allclose(one[0], both[0], atol=1e-5)
    logits = translator(*beside, target)
    np.testing.assert_allclose(translator(*alone, target[:1])[0], logits[0], atol=1e-4)
    assert not np.allclose(logits[0], logits[1], atol=1e-4), "the source is ignored"
    if isinstance(translator, Transformer) or translator.config.attention:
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
    decoder = Decoder(TextModel(translator, {"source": CODEC, "target": CODEC}))
    sentences = ["a b c d", "", "e", " ", "zebra a"]
    outputs = decoder.translate(sentences)
    assert outputs == [decoder.translate([sentence])[0] for sentence in sentences]
    assert outputs[1] == outputs[3] == ""
    ids = np.array([CODEC.encode(outputs[0])[:20]], np.int32)
    logits = translator(*pad([CODEC.encode(sentences[0])]), ids)
    assert (2 + np.argmax(logits[..., 2:], -1) == ids).all()
    assert decoder.translate(sentences[0]) == outputs[:1]
    with pytest.raises(CourseError, match="over the limit of 1000 tokens on line 2;"):
        decoder.translate(["a", "a " * 1001, "b"])


def test_the_length_limit_follows_each_source_and_a_cut_is_reported(capsys):
    network = Translator(TranslatorConfig(8, 8, width=2, encoder_width=1))
    network.bias.assign([0, 0, -99, 0, 0, 0, 0, 0])  # it never ends a sentence
    model = TextModel(network, {"source": CODEC, "target": CODEC})
    outputs = Decoder(model, beam=2).translate(["a", "", "a " * 49])
    assert [len(text.split()) for text in outputs] == [100, 0, 150]
    assert "Cut short: the translation of lines 1, 3." in capsys.readouterr().err
    assert len(Decoder(model, max_length=120).translate("a")[0].split()) == 120


@pytest.mark.parametrize(
    ("tied", "cell", "per_unit"),
    [(True, "lstm", 4 * 11), (False, "lstm", 4 * 11), (True, "gru", 3 * 12), (True, "rnn", 11)],
)
def test_a_language_model_carries_its_state(tied, cell, per_unit):
    model = scrambled(LanguageModel(LanguageModelConfig(8, 5, layers=2, tied=tied, cell=cell)))
    ids, state, pieces = np.array([[1, 0, 3, 4], [7, 6, 5, 4]]), model.zero_state(2), []
    for piece in (ids[:, :3], ids[:, 3:]):
        features, state = model(piece, state)
        pieces.append(model.logits(features))
    whole = model.logits(model(ids, model.zero_state(2))[0])
    np.testing.assert_allclose(tf.concat(pieces, 1), whole, atol=1e-5)
    assert model.count_params() == 8 * 5 * (1 if tied else 2) + 8 + 2 * 5 * per_unit


def test_locked_and_word_dropout_keep_one_mask_along_a_window():
    def zeros(ids, **options):
        model = scrambled(LanguageModel(LanguageModelConfig(50, width=40, layers=0, **options)))
        assert np.all(model(ids, [])[0])
        return model(ids, [], training=True)[0].numpy() == 0

    ids = np.tile(np.arange(50), (2, 1))
    locked = zeros(ids, embedding_dropout=0.5, locked_dropout=True)
    assert (locked == locked[:, :1]).all() and (locked[0] != locked[1]).any()
    words = zeros(ids, word_dropout=0.5)
    assert (words == words[:1, :, :1]).all() and 0.2 < words.mean() < 0.8


def test_temperature_top_k_and_top_p():
    network = LanguageModel(LanguageModelConfig(8, width=2, layers=0))
    network.embedding.embeddings.assign(np.zeros((8, 2)))
    network.bias.assign(np.log([1e-30] * 3 + [0.5, 0.25, 0.15, 0.1, 1e-30]))

    def share_of_a(**options):
        words = generate(TextModel(network, {"text": CODEC}), "", length=250, seed=0, **options)
        return words.split().count("a") / 250, set(words.split())

    with np.errstate(all="raise"):
        assert share_of_a(temperature=1e30)[0] < 0.25
    assert share_of_a(temperature=0) == share_of_a(top_k=1) == (1, {"a"})
    assert share_of_a(top_k=2) == (pytest.approx(2 / 3, abs=0.08), {"a", "b"})
    assert share_of_a(temperature=0.5)[0] == pytest.approx(0.25 / 0.345, abs=0.08)
    assert share_of_a(top_p=0.7) == share_of_a(top_k=2)
    assert share_of_a(top_p=1.0) == share_of_a()
    # The nucleus is taken last: 0.25 / 0.345 and 2 / 3 are each enough alone.
    assert share_of_a(top_p=0.7, temperature=0.5) == share_of_a(top_p=0.6, top_k=2) == (1, {"a"})
    assert share_of_a(top_p=0.9, temperature=1e-320) == share_of_a(top_p=1e-9) == (1, {"a"})
    for top_p in (0, 90, float("nan")):
        with pytest.raises(CourseError, match="is a probability"):
            share_of_a(top_p=top_p)


def test_sampling_follows_the_softmax_and_the_seed():
    network = LanguageModel(LanguageModelConfig(8, width=2, layers=0))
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
    assert 0.88 * count < least_weights(network.config) <= count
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
        {"cell": "GRU"},
    ],
)
def test_impossible_architectures_are_refused(options):
    with pytest.raises(CourseError):
        TranslatorConfig(8, 8, **options)


@pytest.mark.slow
def test_keras_runs_on_tensorflow_whatever_the_user_has_set(python):
    assert keras.backend.backend() == "tensorflow"
    script = "import os; from course_lib.backend import keras; "
    script += "print(keras.backend.backend(), os.environ['TF_FORCE_GPU_ALLOW_GROWTH'])"
    result = python("-c", script, KERAS_BACKEND="torch")
    assert (result.stdout, result.stderr) == ("tensorflow true\n", "")
