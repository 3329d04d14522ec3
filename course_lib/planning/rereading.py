"""A user's files, read again in the way that an existing model needs."""

from pathlib import Path
from typing import Any

from course_lib.data import Corpus
from course_lib.data.reading.own_corpus import read_corpus
from course_lib.files import PathLike, as_path
from course_lib.planning.recipe import Recipe
from course_lib.storage.folder import SETTINGS, holds_weights, read_settings
from course_lib.storage.model_codecs import codecs_of


def corpus_of_run(corpus: Corpus, folder: PathLike) -> Corpus:
    """`corpus` with the examples and the tokens on which the run in `folder` began, if any."""
    return read_again(corpus, **reading_rules(as_path(folder), corpus))


def reading_rules(folder: Path, corpus: Corpus) -> dict[str, bool]:
    """The options of `read_corpus` in which the run in `folder` differs from a new run."""
    if not (holds_weights(folder) and (folder / SETTINGS).exists()):
        return {}
    rules = read_settings(folder).get("reading_rules", {})
    return rules.get("pairs" if corpus.parallel else "lines", {})


def corpus_to_fine_tune(corpus: Corpus, recipe: Recipe) -> Corpus:
    """`corpus` with blank lines if, and only if, the model that `recipe` starts from had them."""
    if not recipe.start_from or corpus.parallel:
        return corpus
    exact = any(codec.tokeniser.exact for codec in codecs_of(recipe.start_from).values())
    if exact == corpus.tokenisers[0].exact:
        return corpus
    return read_again(corpus, unit="char" if exact else "word")


def read_again(corpus: Corpus, **changes: Any) -> Corpus:
    """Read the files of `corpus` with changed options. Any other corpus is returned as it is."""
    files = corpus.origin
    if files is None or not changes:
        return corpus
    if corpus != read_corpus(files, **files.options):  # the user has edited it since
        return corpus
    return read_corpus(files, **(files.options | changes))
