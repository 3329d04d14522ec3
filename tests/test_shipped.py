"""The models that come with the course still earn the scores on their cards."""

import re

import numpy as np
import pytest
from safetensors.numpy import load_file

from course_lib import CourseError
from course_lib.data import Corpus
from course_lib.files import bundled
from course_lib.models import TextModel
from course_lib.storage.folder import find_model, read_settings
from course_lib.storage.training_text import TrainedOn
from course_tools.cli import main

FOLDERS = sorted(path for path in bundled("data/models").iterdir() if path.is_dir())


def fields(printed):
    words = re.sub(r"\|version:\S+", "", printed).split()
    return [float(word) if re.fullmatch(r"[\d.]+", word) else word for word in words]


@pytest.mark.slow
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_each_command_on_a_card_prints_the_scores_below_it(folder, capsys):
    card = (folder / "README.md").read_text("utf-8")
    blocks = re.findall(r"^\$ course (evaluate .*)\n([^$`]+)", card, re.MULTILINE)
    assert blocks
    for command, printed in blocks:
        assert main(command.split()) == 0
        # Another processor may round a near tie the other way.
        assert fields(capsys.readouterr().out) == pytest.approx(fields(printed), abs=0.1)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_corpus_is_still_split_as_it_was_in_training_and_its_lines_are_on_record(folder):
    record = read_settings(folder)["training"]
    corpus, trained_on = Corpus.named(record["data"]), TrainedOn.load(folder, record)
    assert corpus.fingerprint() == record["data_sha256"]
    assert trained_on.seen(corpus.splits.train).all()
    assert not trained_on.seen(corpus.splits.test).any()


def test_they_are_float16_and_fit_in_55_mb():
    arrays = [a for folder in FOLDERS for a in load_file(folder / "weights.safetensors").values()]
    assert {array.dtype for array in arrays} == {np.dtype("float16")}
    assert sum(path.stat().st_size for folder in FOLDERS for path in folder.iterdir()) < 55e6


def test_a_first_translation_from_any_folder(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = course("translate", "attention", "--beam", 5, stdin=b"I don't like coffee.\n")
    assert result == (0, "我不喜欢咖啡。\n", "")


def test_the_transformer_copies_a_number_that_it_never_saw(course):
    result = course("translate", "transformer", "--beam", 5, stdin=b"I have 47 books.\n")
    assert result == (0, "我有47本书。\n", "")


def test_a_users_own_model_of_the_same_name_comes_first(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "attention").mkdir()
    assert find_model("attention") in FOLDERS
    TextModel.shipped("attention").save("attention")
    assert find_model("attention").resolve() == tmp_path.resolve() / "attention"
    assert "Using the folder" in capsys.readouterr().err
    with pytest.raises(CourseError, match="try attention"):
        TextModel.shipped("../attention")
