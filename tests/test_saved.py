import json

import numpy as np
import pytest

from course_lib import CourseError
from course_lib.backend import keras
from course_lib.data import Codec, Tokeniser
from course_lib.models import (
    Decoder,
    TextModel,
    Translator,
    TranslatorConfig,
    copy_weights,
    load_weights,
)
from course_lib.models.weights import named_weights, save_weights


def make(width=6):
    keras.utils.set_random_seed(0)
    source = Codec.build(Tokeniser(lowercase=True), ["a b c"])
    target = Codec.build(Tokeniser("char", simplify=True), ["我 你"])
    config = TranslatorConfig(6, 6, width, encoder_width=width // 2, attention="additive")
    network = Translator(config)
    network.bias.assign([0, 0, -9, 0, 0, 0])  # never stop, so that there is text to compare
    return TextModel(network, {"source": source, "target": target})


@pytest.fixture
def folder(tmp_path):
    make().save(tmp_path / "my 中 model")
    return tmp_path / "my 中 model"


def test_a_new_process_gives_the_same_output(folder, python):
    result = python("-m", "course_tools", "translate", folder, stdin="A b\nc\n", PYTHONUTF8="0")
    assert result.stdout.splitlines() == Decoder(make()).translate(["A b", "c"])
    assert TextModel.load(folder).codecs == make().codecs


def test_a_saved_alpha_is_the_default_of_the_decoder_and_the_command(folder, course):
    def scores(*flags):
        return course("translate", folder, "--beam", 2, "--n-best", 2, *flags, stdin=b"a b")[1]

    plain, other = scores(), scores("--alpha", 1.5)
    model = TextModel.load(folder)
    model.alpha = 1.5
    model.save(folder)
    assert scores() == other != plain == scores("--alpha", 1)
    found = Decoder(TextModel.load(folder)).n_best("a b")
    assert found == Decoder(make(), alpha=1.5).n_best("a b")


def test_the_names_in_the_format(folder):
    files = sorted(path.name for path in folder.iterdir())
    assert files == ["model.json", "source.vocab", "target.vocab", "weights.safetensors"]
    assert json.loads((folder / "model.json").read_text())["format_version"] == 2
    lstms = ["encoder.0.forward", "encoder.0.backward", "decoder.0"]
    assert set(named_weights(make().network)) == {
        *(f"{lstm}.{name}" for lstm in lstms for name in ("kernel", "recurrent_kernel", "bias")),
        *(f"{side}_embedding.embeddings" for side in ("source", "target")),
        *(f"attention.{name}.kernel" for name in ("query", "key", "v")),
        *(f"{norm}_norm.{name}" for norm in ("memory", "output") for name in ("gamma", "beta")),
        "combine.kernel",
        "bias",
    }


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("source.vocab", lambda raw: raw.replace(b"a\nb\n", b"b\na\n")),
        ("weights.safetensors", lambda raw: raw[:-40]),
        ("weights.safetensors", lambda raw: raw[:-1] + bytes([raw[-1] ^ 1])),
        ("weights.safetensors", lambda raw: b""),
        ("model.json", lambda raw: raw[:50]),
        ("model.json", lambda raw: b"[]"),
        ("model.json", lambda raw: raw.replace(b'"format_version": 2', b'"format_version": 3')),
        ("model.json", lambda raw: raw.replace(b'"width"', b'"girth"')),
    ],
)
def test_a_spoiled_file_is_refused_by_name(folder, name, spoil):
    (folder / name).write_bytes(spoil((folder / name).read_bytes()))
    with pytest.raises(CourseError, match=name):
        TextModel.load(folder)


@pytest.mark.parametrize("name", ["model.json", "target.vocab", "weights.safetensors"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(CourseError, match=name):
        TextModel.load(folder)


@pytest.mark.parametrize(
    ("text", "specials", "cause"),
    [
        ("a b", ["<unk>", "<sos>", "<eos>"], "sizes"),
        ("a b c", ["<eos>", "<unk>", "<sos>"], "begin"),
    ],
)
def test_a_vocabulary_that_does_not_suit_the_network_is_refused(text, specials, cause):
    model, target = make(), Codec.build(Tokeniser(), [text], specials=specials)
    with pytest.raises(CourseError, match=cause):
        TextModel(model.network, {**model.codecs, "target": target})


def test_windows_line_endings_do_no_harm(folder):
    for path in folder.glob("*.vocab"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert TextModel.load(folder).codecs == make().codecs


def test_saving_overwrites_neither_another_model_nor_other_files(folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(CourseError, match="its network width is 6, not 8"):
        make(width=8).save(folder)
    with pytest.raises(CourseError, match="holds other files, such as my 中 model"):
        make().save(folder.parent)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_half_precision_rounds_the_weights_and_refuses_to_overflow(tmp_path):
    model = make()
    model.save(tmp_path, half=True)
    model.network.bias.assign([7e4] * 6)
    with pytest.raises(CourseError, match="too large for float16"):
        model.save(tmp_path, half=True)
    loaded = TextModel.load(tmp_path).network.get_weights()
    for ours, wanted in zip(loaded, make().network.get_weights(), strict=True):
        assert ours.dtype == "float32" and (ours == wanted.astype("float16")).all()


@pytest.mark.parametrize(
    "changes",
    [
        {"source_size": 10**6},
        {"width": 10**6, "encoder_width": 500_000},
        {"decoder_layers": 10**6, "hand_over": False},
    ],
)
def test_sizes_that_the_files_cannot_hold_are_refused_before_building(folder, monkeypatch, changes):
    settings = json.loads((folder / "model.json").read_text())
    settings["network"] |= changes
    (folder / "model.json").write_text(json.dumps(settings))
    monkeypatch.setattr(Translator, "__init__", lambda *_: pytest.fail("it was built"))
    with pytest.raises(CourseError, match=r"model\.json .*(1000000|,000,)"):
        TextModel.load(folder)


def test_keras_own_save_points_to_ours(tmp_path):
    with pytest.raises(CourseError, match=r"TextModel\(network, codecs\).save"):
        make().network.save(tmp_path / "m.keras")


class Hiding(keras.Model):
    def __init__(self):
        super().__init__()
        self._private, self.named = keras.layers.Dense(3), {"a": keras.layers.Dense(3)}

    def call(self, x):
        return self._private(x) + self.named["a"](x)


def functional():
    x = keras.Input([2, 3])
    return keras.Model(x, keras.layers.Dense(3)(keras.layers.Dense(3)(x)))


@pytest.mark.parametrize(
    ("kind", "inputs"),
    [
        (lambda: keras.layers.MultiHeadAttention(2, 3), 2),
        (lambda: keras.Sequential([keras.layers.Dense(3), keras.layers.Dense(3)]), 1),
        (functional, 1),
        (Hiding, 1),
    ],
)
def test_no_weight_is_left_out_in_copying_or_saving(kind, inputs, tmp_path):
    source, copied, loaded = models = [kind() for _ in range(3)]
    for model in models:
        model(*[np.ones([1, 2, 3])] * inputs)
    source.set_weights(
        [np.random.default_rng(n).normal(size=w.shape) for n, w in enumerate(source.weights)]
    )
    copy_weights(source, copied)
    save_weights(source, tmp_path / "w")
    load_weights(loaded, tmp_path / "w")
    assert len(source.weights) >= 4
    for model in (copied, loaded):
        np.testing.assert_equal(model.get_weights(), source.get_weights())


def test_layers_that_have_no_weights_yet_are_not_copied_in_silence():
    with pytest.raises(CourseError, match="build it or call it first"):
        copy_weights(keras.layers.Dense(3), keras.layers.Dense(3))
