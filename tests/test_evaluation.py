"""The text that a model is scored on, and what is kept of the text that it trained on."""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from course_lib import CourseError
from course_lib.data import Corpus, Tokeniser, Vocabulary, load_tatoeba, write_ids, write_lines
from course_lib.data.split import split_lines
from course_lib.models import TextModel
from course_lib.storage.training_text import without_seen
from course_lib.training import evaluate, preset, train
from course_tools.scoring_text import saved_test_set

WORDS = ["red", "green", "blue", "cat", "dog", "bird", "runs", "sits"]
CHANCE = random.Random(0)
OLD, NEW = ([" ".join(CHANCE.choices(WORDS, k=9)) for _ in range(100)] for _ in "12")


def corpus_of(lines):
    return Corpus("ptb", split_lines(lines), (Tokeniser("space"),))


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A run on a corpus that has the name of one of the course's, but other text."""
    folder = tmp_path_factory.mktemp("runs") / "base"
    train(preset("lm", width=8, batch_size=2), corpus_of(OLD), folder, steps=1)
    return folder


@pytest.fixture(scope="module")
def model(base):
    return TextModel.load(base)


def test_a_run_is_scored_on_its_own_test_split_which_its_folder_lacks(base, course, tmp_path):
    assert saved_test_set(base) == OLD[95:]
    shared = shutil.copytree(base, tmp_path / "shared")
    content = b"".join(path.read_bytes() for path in shared.iterdir())
    assert not any(line.encode() in content for line in OLD)
    status, out, err = course("evaluate", shared)
    assert (status, out) == (1, "") and "--data" in err


def test_an_older_folder_is_scored_on_the_split_in_it():
    for folder in Path(__file__).parent.glob("releases/*/*/test.source.txt"):
        assert saved_test_set(folder.parent)[0][0] == folder.read_text("utf-8").split("\n")[0]


def test_text_that_was_trained_on_is_counted(model, capsys):
    assert "overlap" not in evaluate(model, NEW[:10])
    assert evaluate(model, [*NEW[:7], *map(str.title, OLD[:3])])["overlap"] == 3
    assert "3 of these 10" in capsys.readouterr().err


def test_fine_tuning_holds_out_only_what_the_base_did_not_train_on(base):
    mixed = without_seen(corpus_of([*NEW[:97], *OLD[:3]]), base).splits
    assert (mixed.valid, mixed.test) == (NEW[90:95], NEW[95:97])
    old_last = without_seen(corpus_of([*NEW[:40], *OLD[:60]]), base).splits
    assert (old_last.train, old_last.test) == ([*NEW[:36], *OLD[:60]], NEW[38:40])
    assert without_seen(corpus_of(OLD), base).splits == split_lines(OLD)
    with pytest.raises(CourseError, match="add new text"):
        without_seen(corpus_of(OLD[:60]), base)


def test_a_fine_tuned_model_knows_its_bases_text_or_says_that_it_does_not(base, tmp_path, capsys):
    def scores_after(start, out):
        recipe = preset("lm", batch_size=2, start_from=start)
        return evaluate(train(recipe, corpus_of(NEW), out, steps=1), OLD[:5])

    assert scores_after(base, tmp_path / "a" / "tuned")["overlap"] == 5
    assert "not on record" not in capsys.readouterr().err
    assert "overlap" not in scores_after(shutil.copytree(base, tmp_path / "shared"), tmp_path / "b")
    assert "not on record" in capsys.readouterr().err


def test_python_scores_a_text_as_the_terminal_does(base, model, course, tmp_path):
    write_lines(path := tmp_path / "text", ["", *NEW[:3], "", " ", *NEW[3:6]])
    wanted = json.loads(course("evaluate", base, "--data", path, "--json")[1])
    text = path.read_text()
    for examples in (text, text.splitlines(), text.splitlines(keepends=True)):
        assert evaluate(model, examples) == pytest.approx(wanted)
    for name in (path, str(path), [path], "missing.txt"):
        with pytest.raises(CourseError, match="file's name"):
            evaluate(model, name)


def test_reversed_pairs_are_turned_round_and_a_shipped_model_knows_its_text():
    model, pairs = TextModel.shipped("seq2seq"), load_tatoeba().train[5000:5005]
    scores = evaluate(model, [(f"{chinese}\n", english) for english, chinese in pairs])
    assert scores == evaluate(model, pairs) and scores["overlap"] == len(dict(pairs))
    with pytest.raises(CourseError, match="one string"):
        evaluate(model, [(["Hi", "."], ["嗨", "。"])])


def test_spaces_that_the_tokeniser_drops_are_not_counted_as_bytes(model):
    indented = [f"    {line.replace(' ', '  ')} " for line in NEW[:5]]
    assert evaluate(model, indented) == evaluate(model, NEW[:5])


def test_id_files_are_scored_only_with_their_vocabulary(base, model, course, tmp_path):
    vocabulary = Vocabulary(model.codecs["text"].vocabulary.tokens[::-1])
    vocabulary.save(tmp_path / "vocab")
    write_ids(tmp_path / "ids", [vocabulary.encode(line.split()) for line in NEW[:5]])
    status, out, err = course("evaluate", base, "--data", tmp_path / "ids")
    assert (status, out) == (1, "") and "--vocab" in err
    flags = ["--data", tmp_path / "ids", "--json"]
    scores = json.loads(course("evaluate", base, *flags, "--vocab", tmp_path / "vocab")[1])
    assert scores == pytest.approx(evaluate(model, NEW[:5]))

    replace(model, training={"given_vocabulary": True}).save(tmp_path / "of_ids")
    write_ids(tmp_path / "ids", map(model.codecs["text"].encode, NEW[:5]))
    assert json.loads(course("evaluate", tmp_path / "of_ids", *flags)[1]) == pytest.approx(scores)
