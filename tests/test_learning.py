"""Each architecture and each optimizer really learns. A short run of a lesson cannot show that."""

import json
from dataclasses import replace

import pytest

from course_lib.data import Corpus
from course_lib.models import Decoder, TextModel, generate
from course_lib.training import evaluate, preset, train

pytestmark = pytest.mark.slow
VERSE = "One for sorrow,\n    two for joy.\n\n"


@pytest.fixture
def verse(tmp_path):
    path = tmp_path / "verse.txt"
    path.write_text(VERSE * 300, "utf-8")
    return path


def test_a_language_model_learns_a_verse_with_sgd(verse, tmp_path):
    recipe = preset("lm", "book", width=16, layers=1, batch_size=8, max_length=8, dropout=0.0)
    corpus = Corpus.from_files(verse, parallel=False)
    model = train(recipe, corpus, tmp_path / "run", steps=200)
    assert recipe.optimizer == "sgd"
    # The word before "for" decides the word after it, so this needs the state.
    assert evaluate(model, corpus.splits.test)["perplexity"] < 1.1
    assert generate(model, "two", length=2, temperature=0) == "two for joy"


@pytest.mark.parametrize(
    ("name", "options"),
    [("seq2seq", {"cell": "gru"}), ("attention", {"attention": "additive", "input_feeding": True})],
)
def test_a_recurrent_translator_learns_to_read_digits_with_adam(name, options, digits, tmp_path):
    recipe = preset(name, width=48, batch_size=32, learning_rate=0.02)
    recipe = replace(recipe, network={**recipe.network, **options}, steps=300)
    corpus = Corpus.from_files(digits)
    train(recipe, corpus, tmp_path)
    model = TextModel.load(tmp_path)
    assert recipe.optimizer == "adam"
    assert evaluate(model, corpus.splits.test)["bleu"] > 80
    assert Decoder(model).translate(["four two seven."]) == ["四二七。"]


def test_a_transformer_learns_with_muon_and_is_fine_tuned(course, digits, tmp_path):
    first, tuned = tmp_path / "first", tmp_path / "tuned"
    flags = ["--data", digits, "--batch-size", 32]
    small = ["--width", 32, "--heads", 2, "--layers", 1, "--steps", 300]
    assert course("train", "transformer", *flags, *small, "--out", first)[0] == 0
    assert course("translate", first, "--beam", 3, stdin=b"four two seven.")[1] == "四二七。\n"

    flags += ["--from", first, "--steps", 5, "--out", tuned]
    assert "the model to train is transformer" in course("train", "attention", *flags)[2]
    assert (
        "--heads cannot go with --from" in course("train", "transformer", *flags, "--heads", 4)[2]
    )
    assert course("train", "transformer", *flags)[0] == 0
    scores = json.loads(course("evaluate", tuned, "--against", first, "--json")[1])
    assert min(scores["bleu"], scores["against"]["bleu"]) > 80


def test_a_gpt_learns_with_muon_and_is_fine_tuned(course, verse, tmp_path):
    first, tuned = tmp_path / "first", tmp_path / "tuned"
    flags = ["--data", verse, "--batch-size", 8, "--max-length", 8]
    small = ["--width", 16, "--heads", 2, "--layers", 1, "--steps", 200]
    assert course("train", "gpt", *flags, *small, "--out", first)[0] == 0
    written = course("generate", first, "One for", "--length", 60, "--top-p", 0.5, "--last")[1]
    assert written.startswith(VERSE * 3)

    flags += ["--from", first, "--steps", 5, "--out", tuned]
    assert "the model to train is gpt" in course("train", "lm", *flags)[2]
    assert course("train", "gpt", *flags)[0] == 0
    assert json.loads(course("evaluate", tuned, "--json")[1])["perplexity"] < 1.5
    assert "--last needs a run's checkpoint" in course("evaluate", "lm", "--last")[2]
