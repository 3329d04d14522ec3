"""What a run takes over from the saved model that it starts from."""

import os
from dataclasses import replace

from course_lib.data import Corpus
from course_lib.data.tokeniser import units_by_side
from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.planning.recipe import Recipe, without_sizes
from course_lib.storage.folder import blaming_settings, find_model, read_settings
from course_lib.storage.model_codecs import codecs_of

_RATE_DIVISOR = 5  # fine-tuning takes smaller steps than the preset
_OWN_RECIPES = {"transformer": "Transformer", "gpt": "GPT"}  # which suit no other network


def fine_tuning_recipe(recipe: Recipe, model: PathLike) -> Recipe:
    """`recipe`, changed to start from `model`: with its architecture, and a lower learning rate."""
    folder = find_model(model)
    settings = read_settings(folder)
    with blaming_settings(folder):
        _require_suitable(recipe, model, settings["kind"], len(settings["text"]))
        return replace(
            recipe,
            architecture=settings["kind"],
            network=without_sizes(settings["network"]),
            start_from=os.fspath(model),
            learning_rate=recipe.learning_rate / _RATE_DIVISOR,
            unigram_bias=False,
        )


def require_same_text_options(model: str, corpus: Corpus) -> None:
    """Refuse a corpus whose options would need other codecs than those of `model`."""
    codecs = codecs_of(model)
    vocabularies = tuple(codec.vocabulary for codec in codecs.values())
    if corpus.vocabularies and corpus.vocabularies != vocabularies:
        raise conflict_with_from("--vocab")
    if corpus.origin:  # the user's own files, whose last tokeniser shows the options given
        asked, saved = corpus.tokenisers[-1], [codec.tokeniser for codec in codecs.values()]
        units = units_by_side(corpus.origin.options["unit"], len(saved))
        for unit, tokeniser in zip(units, saved, strict=True):
            if unit not in (None, "auto", tokeniser.unit):
                raise conflict_with_from("--unit")
        if asked.lowercase and not saved[-1].lowercase:
            raise conflict_with_from("--lowercase")
        if asked.simplify and not any(tokeniser.simplify for tokeniser in saved):
            raise conflict_with_from("--simplify")


def conflict_with_from(flag: str) -> CourseError:
    return CourseError(
        f"{flag} cannot go with --from, which keeps the model's architecture and tokenisers."
    )


def _require_suitable(recipe: Recipe, model: PathLike, architecture: str, sides: int) -> None:
    """Refuse a recipe that is for another kind of model, and name the one to choose."""
    either_has_its_own = architecture in _OWN_RECIPES or recipe.architecture in _OWN_RECIPES
    suits = architecture == recipe.architecture or not either_has_its_own
    if suits and sides == len(recipe.sides):
        return
    if architecture in _OWN_RECIPES:
        noun, choice = _OWN_RECIPES[architecture], architecture
    elif sides == 2:
        noun, choice = "translator", "seq2seq or attention"
    else:
        noun, choice = "language model", "lm"
    raise CourseError(f"--from {model} is a {noun}, so the model to train is {choice}.")
