"""What each release promised still holds. `releases/record.py` wrote down what that was."""

import json
import shutil
import zipfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from releases import record
from safetensors.numpy import load_file
from test_marking import hand_in, mark, solved

from course_lib.data import Corpus
from course_lib.models import TextModel
from course_lib.storage.history import read_history
from course_lib.training import evaluate

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("releases/*/flags.json"))
# Defaults that were faults: a translation was cut off at 100 tokens, however long its source.
CORRECTED = {("course_lib.models:Decoder.search", "max_length")}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


def then_and_now(release, part):
    then = json.loads((release / f"{part.__name__}.json").read_text("utf-8"))
    now = json.loads(json.dumps(part()))
    assert then and not then.keys() - now.keys()
    return [(name, then[name], now[name]) for name in then]


def released_alpha():
    """An `alpha` of None means the model's own. This is it for a model that a release saved."""
    return TextModel.shipped("attention").alpha


def test_every_call_that_was_allowed_still_is(release):
    for path, then, now in then_and_now(release, record.public_names):
        if then is None:
            continue
        by_position = [name for name, kind, _ in then if kind == "POSITIONAL_OR_KEYWORD"]
        assert [name for name, *_ in now[: len(by_position)]] == by_position, path
        today = {name: (kind, default) for name, kind, default in now}
        for name, kind, default in then:
            assert name in today, (path, name)
            new_kind, new_default = today.pop(name)
            if (name, new_default) == ("alpha", "None"):
                new_default = repr(released_alpha())
            assert new_kind == kind, (path, name)
            assert default in (None, new_default) or (path, name) in CORRECTED, (path, name)
        assert all(default or "VAR" in kind for kind, default in today.values()), path


def test_every_flag_is_kept(release):
    for flag, (*then, choices), (*now, new_choices) in then_and_now(release, record.flags):
        if flag.endswith("--alpha") and now[1] is None:
            now[1] = released_alpha()
        assert now[:2] == then[:2] and now[2] <= then[2], flag  # none has become required
        assert new_choices is None or (choices and set(choices) <= set(new_choices)), flag


def test_the_networks_keep_their_attributes(release):
    for _, then, now in then_and_now(release, record.attributes):
        assert set(then) <= set(now)


@pytest.mark.parametrize("part", [record.preset_networks, record.outputs])
def test_the_presets_networks_and_what_the_shipped_models_write(release, part):
    for name, then, now in then_and_now(release, part):
        assert now == then, name


@pytest.mark.parametrize("name", record.RUNS)
def test_a_stopped_run_opens_and_resumes_to_the_same_weights(release, name, tmp_path, capsys):
    folder = shutil.copytree(release / name, tmp_path / name)
    examples = ["one two."] if name == "lm" else [("one two.", "一二。")]
    assert evaluate(TextModel.load(folder), examples)["parameters"] > 0
    for stop in (20, None):  # the second time, from what today's code saved
        record.run(name, release / "corpus.tsv", folder, stop)
    assert f"Resuming after step {record.STOPPED_AT}." in capsys.readouterr().err
    ours = load_file(folder / "weights.safetensors")
    theirs = load_file(release / f"{name}-finished.safetensors")
    assert ours.keys() == theirs.keys()
    for key in ours:
        np.testing.assert_allclose(ours[key], theirs[key], atol=1e-4, err_msg=key)
    stopped = load_file(release / name / "weights.safetensors")
    assert all(np.abs(ours[key] - stopped[key]).max() > 1e-3 for key in ours)


def test_a_stopped_translator_resumes_on_words_where_a_new_one_gets_subwords(release, tmp_path):
    folder = shutil.copytree(release / "attention", tmp_path / "run")
    with patch.object(Corpus, "from_files", partial(Corpus.from_files, unit="auto")):
        for stop in (15, 17):
            model = record.run("attention", release / "corpus.tsv", folder, stop)
        new = record.run("attention", release / "corpus.tsv", tmp_path / "new", 1)
    assert [m.codecs["source"].tokeniser.unit for m in (model, new)] == ["word", "subword"]
    assert len(read_history(folder).losses) == 17


@pytest.mark.slow
def test_its_lessons_with_its_solutions_get_full_marks(release, tmp_path):
    with zipfile.ZipFile(release / "lessons.zip") as archive:
        archive.extractall(notebooks := tmp_path / "notebooks")
    lessons = {
        path.name: solved(path.name[:2], folder=notebooks) for path in notebooks.glob("*.ipynb")
    }
    hand_in(tmp_path / "in", lessons)
    rows = mark(tmp_path / "in")
    assert len(rows) == len(lessons) >= 16
    for name, notebook in lessons.items():
        exercises = str(sum(cell["id"].startswith("exercise-") for cell in notebook["cells"]))
        assert [rows[name][key] for key in ("score", "out_of", "notes")] == [
            exercises,
            exercises,
            "",
        ]
