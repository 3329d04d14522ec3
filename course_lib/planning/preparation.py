"""A corpus as a recipe will train on it. Python and the terminal both come this way."""

from pathlib import Path
from typing import Any, TypedDict

from course_lib.data import Corpus
from course_lib.data.sides import sides_are_swapped
from course_lib.data.subwords import LEAST_SIZE
from course_lib.errors import CourseError
from course_lib.planning.fine_tuning import require_same_text_options
from course_lib.planning.recipe import Recipe
from course_lib.planning.rereading import corpus_to_fine_tune, read_again, reading_rules
from course_lib.storage.folder import SETTINGS, blaming_settings, holds_weights, read_settings
from course_lib.storage.model_codecs import codecs_of
from course_lib.storage.training_text import without_seen


class Beginning(TypedDict):
    """How a stopped run read its text. It is a dict, so that the chief can send it to workers."""

    rules: dict[str, Any]
    units: list[str]
    fingerprint: str | None


def beginning_of(folder: Path, corpus: Corpus) -> Beginning | None:
    """How the run in `folder` began, or None if the folder holds no run."""
    if not (holds_weights(folder) and (folder / SETTINGS).exists()):
        return None
    settings = read_settings(folder)
    with blaming_settings(folder):
        return Beginning(
            rules=reading_rules(folder, corpus),
            units=[side["tokeniser"]["unit"] for side in settings["text"].values()],
            fingerprint=settings["training"].get("data_sha256"),
        )


def require_agreement(corpus: Corpus, recipe: Recipe) -> None:
    """Refuse a corpus and a recipe of which one would cancel a setting of the other."""
    if len(corpus.tokenisers) != len(recipe.sides):
        raise CourseError("A language model trains on lines of text, and a translator on pairs.")
    if recipe.start_from:
        require_same_text_options(recipe.start_from, corpus)
    size_was_given = set(recipe.max_sizes) == {recipe.subwords}  # as `preset` sets them
    if corpus.vocabularies and size_was_given:
        raise CourseError("--vocab-size cannot go with --vocab, whose files give the sizes.")


def prepare_corpus(corpus: Corpus, recipe: Recipe, beginning: Beginning | None = None) -> Corpus:
    """`corpus` in the units, direction and split that `recipe` needs, or in which a run began."""
    require_agreement(corpus, recipe)
    changes = dict(beginning["rules"]) if beginning else {}
    if recipe.start_from:
        corpus = corpus_to_fine_tune(read_again(corpus, **changes), recipe)
        if beginning and beginning["fingerprint"] == corpus.fingerprint():
            return corpus
        if corpus.parallel:
            corpus = _in_direction_of(recipe.start_from, corpus)
        return without_seen(corpus, recipe.start_from)

    if corpus.default_units and not corpus.vocabularies:
        units = _default_units(corpus, recipe, beginning)
        if units != [tokeniser.unit for tokeniser in corpus.tokenisers]:
            changes["unit"] = ",".join(units)
    if "unit" in changes and corpus.origin is None:  # one of the course's corpora
        return corpus.with_unit(changes["unit"])
    return read_again(corpus, **changes)


def _default_units(corpus: Corpus, recipe: Recipe, beginning: Beginning | None) -> list[str]:
    """The unit of each side, when the user has asked for none."""
    units: list[str] = [tokeniser.unit for tokeniser in corpus.tokenisers]
    as_words = ["word" if unit == "subword" else unit for unit in units]
    if recipe.subwords < LEAST_SIZE or (beginning and beginning["units"] == as_words):
        return as_words
    if recipe.architecture == "gpt" and corpus.origin:
        return ["subword"]
    if recipe.renumbering or recipe.subword_sampling:  # neither can act on words
        return ["subword" if unit == "word" else unit for unit in units]
    return units


def _in_direction_of(model: str, corpus: Corpus) -> Corpus:
    """`corpus`, turned round if `model` reads its second side and the user has not chosen."""
    if corpus.origin and corpus.origin.options.get("reverse"):
        return corpus
    if not sides_are_swapped(list(codecs_of(model).values()), corpus.splits.train):
        return corpus
    turned = read_again(corpus, reverse=True)
    if turned is corpus or not turned.texts:  # it has no files to read again
        raise CourseError(f"{model} reads the second side of these pairs; swap their sides.")
    turned.texts["data"].notes.append(f"{model} reads the second side, so the sides are swapped.")
    return turned
