"""The reference's recipes and examples run as they are printed."""

import doctest
import re
from dataclasses import replace

import pytest

from course_lib import data
from course_lib.backend import keras
from course_tools.authoring.reference import reference_page

PAGE = reference_page()
SECTIONS = dict(re.findall(r"(?ms)^##+ ([^\n]+)\n(.*?)(?=^##+ |\Z)", PAGE))
EXAMPLES = {title: text for title, text in SECTIONS.items() if "```pycon" in text}


@pytest.mark.slow
@pytest.mark.parametrize("title", EXAMPLES)
def test_an_example_gives_what_the_page_shows(title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (source,) = re.findall(r"(?s)```pycon\n(.*?)```", EXAMPLES[title])
    example = doctest.DocTestParser().get_doctest(source, {}, title, None, 0)
    results = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(example)
    assert results.attempted and not results.failed


def run_recipe(title, steps):
    """The recipe's variables, after a shorter training."""
    (source,) = re.findall(r"(?s)```python\n(.*?)```", SECTIONS[title])
    keras.utils.set_random_seed(0)
    exec(re.sub(r"STEPS = \d+", f"STEPS = {steps}", source), variables := {})
    return variables


@pytest.mark.slow
def test_the_language_model_of_the_first_recipe_learns(monkeypatch):
    ptb = data.load_ptb()
    part = replace(ptb, train=ptb.train[:500], valid=ptb.valid[:50])
    monkeypatch.setattr(data, "load_ptb", lambda: part)
    variables = run_recipe("Recipe: a network of your own", steps=20)
    assert variables["perplexity"] < variables["size"] / 4  # guessing evenly would give the size


@pytest.mark.slow
def test_the_classifier_of_the_second_recipe_beats_always_saying_no():
    variables = run_recipe("Recipe: a classifier of sentences", steps=100)
    no = [not english.endswith("?") for english, _ in variables["pairs"].valid]
    assert variables["accuracy"] > sum(no) / len(no) + 0.03


def test_signatures_and_docstrings_come_from_the_source():
    assert "\nfetch(name, to=None)\n" in PAGE
    assert data.fetch.__doc__.splitlines()[0] in PAGE
    assert "\nVocabulary.build(sentences, *, " in PAGE and "\nCodec(tokeniser, vocabulary" in PAGE
    assert "\n:::" not in PAGE


def test_every_name_that_is_listed_has_an_example_of_its_own_or_of_its_class():
    for title, text in SECTIONS.items():
        for name in re.findall(r"```text\n(\w+)[.\w]*\(", text):
            assert re.search(rf"(?m)^>>> .*\b{name}[.(]", text), f"{title} lacks {name}"
