"""What earlier releases saved becomes today's settings. `test_releases.py` resumes their runs."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from course_lib.data import Corpus, Tokeniser, write_lines
from course_lib.planning import corpus_of_run
from course_lib.planning.settings import first_difference
from course_lib.storage.folder import read_settings, write_settings

FORMAT_1_RUN = Path(__file__).parent / "releases/5ea5206/lm"
BOOK = ["Title", "", "*** START OF THE PROJECT GUTENBERG EBOOK ***", "  Text"]


@pytest.fixture
def file(tmp_path):
    def write(name, lines):
        write_lines(tmp_path / name, lines)
        return tmp_path / name

    return write


def as_it_began(*paths, **options):
    return corpus_of_run(Corpus.from_files(*paths, **options), FORMAT_1_RUN)


def test_pairs_are_read_by_the_rules_of_format_1(file):
    german = file("de", ["Ich spreche Englisch", "Ja."])
    english = file("en", ["I speak English", "Yes."])
    aligned = as_it_began(german, english, unit="auto")
    assert aligned.texts["data"].examples == [("Ja.", "Yes.")]
    assert aligned.tokenisers == (Tokeniser(lowercase=True), Tokeniser())
    table = as_it_began(file("a.csv", ['Hallo,"Good', 'day"', "Ja.,Yes."]))
    assert table.texts["data"].examples == [("Ja.", "Yes.")]


def test_lines_are_read_by_the_rules_of_format_1(file):
    book = as_it_began(file("book", BOOK), parallel=False, unit="char")
    assert book.texts["data"].examples == [line for line in BOOK if line]
    assert book.tokenisers == (Tokeniser("char"),)
    one_line = file("line", ["word " * 1000])
    assert Corpus.from_files(one_line, parallel=False).splits.valid
    assert not as_it_began(one_line, parallel=False).splits.valid


def test_a_run_keeps_those_rules_after_it_is_saved_in_format_2(file, tmp_path):
    run = shutil.copytree(FORMAT_1_RUN, tmp_path / "run")
    settings = json.loads((run / "model.json").read_text("utf-8"))
    settings["format_version"] = 2
    corpus = Corpus.from_files(file("book", BOOK), parallel=False)
    for decay_vectors, first_line in [(True, "Title"), (False, "  Text")]:
        settings["training"]["decay_vectors"] = decay_vectors
        write_settings(run, settings)
        assert corpus_of_run(corpus, run).splits.train[0] == first_line


def test_a_corpus_that_was_edited_is_not_read_again(file):
    corpus = Corpus.from_files(file("book", BOOK), parallel=False)
    edited = replace(corpus, splits=replace(corpus.splits, train=["Mine"]))
    assert corpus_of_run(edited, FORMAT_1_RUN) is edited


def test_fields_that_a_recipe_no_longer_has_are_no_difference(tmp_path):
    settings = json.loads((FORMAT_1_RUN / "model.json").read_text("utf-8"))
    settings["training"]["recipe"].update(architecture=None, english_unit="auto", own_unit="auto")
    write_settings(tmp_path, settings)
    assert read_settings(tmp_path)["training"]["recipe"]["architecture"] == "language_model"
    assert first_difference(read_settings(tmp_path), read_settings(FORMAT_1_RUN)) is None
