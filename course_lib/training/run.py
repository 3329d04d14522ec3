"""A whole run: a recipe and a corpus in, a saved model out."""

import math
from collections.abc import Callable
from numbers import Integral

from course_lib.arguments import require_positive
from course_lib.backend import keras
from course_lib.data import Corpus
from course_lib.errors import CourseError
from course_lib.files import PathLike, as_path
from course_lib.models import TextModel, load_weights
from course_lib.models.interfaces import build_network
from course_lib.planning import Recipe
from course_lib.planning.corpus_ids import encode_corpus
from course_lib.planning.estimates import too_large_for_memory
from course_lib.planning.inspection import describe
from course_lib.planning.preparation import beginning_of, prepare_corpus
from course_lib.progress import note
from course_lib.storage.folder import WEIGHTS, find_model
from course_lib.storage.history import History
from course_lib.training.distributed.replicas import find_replicas
from course_lib.training.fast.gpu_batches import shared_device
from course_lib.training.language_modelling import LanguageModellingTask
from course_lib.training.loop import fit
from course_lib.training.optimizers import make_optimizer
from course_lib.training.run_folder import begin_run, claim_folder, run_record
from course_lib.training.step import compile_step
from course_lib.training.translation import TranslationTask

TASKS = {("text",): LanguageModellingTask, ("source", "target"): TranslationTask}  # by sides


def train(
    recipe: Recipe,
    corpus: Corpus,
    out: PathLike,
    *,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    report: Callable[[str], None] = note,
    stop: Callable[[History], bool] | None = None,
    checkpoint_seconds: float = math.inf,
) -> TextModel:
    """Train in the folder `out`, or carry on there, and return the best model so far.

    `steps` is where to stop. Stopping early leaves the recipe's schedule as it is, so that the run
    can be finished later; going past its end stretches it. `device` is where batches are gathered,
    as in `open_device`. `report` gets the notes, the warnings and the validation scores.
    `stop` and `checkpoint_seconds` go to `fit`.
    """
    if steps is not None:
        require_positive(steps=steps)
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise CourseError(f"seed is a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    seed = int(seed)
    team = find_replicas()  # None, unless there are several GPUs or `TF_CONFIG` names workers
    out, device = as_path(out), shared_device(device)
    beginning = beginning_of(out, corpus)  # a run that resumes reads its text as it did at first
    if team:
        beginning = team.from_chief(beginning)  # only the chief need have the folder
    corpus = prepare_corpus(corpus, recipe, beginning)
    if too_small := corpus.too_small():
        raise CourseError(too_small)

    with team.claim_folder(out) if team else claim_folder(out):
        ids = encode_corpus(corpus, recipe)
        config = recipe.config(ids.sizes)
        if too_large := too_large_for_memory(config):
            raise CourseError(too_large)
        for message in describe(corpus, recipe, ids, steps).messages():
            report(message)

        keras.utils.set_random_seed(seed)
        network = build_network(recipe.architecture, config)
        model = TextModel(network, ids.codecs, run_record(recipe, corpus, seed))
        if recipe.start_from:
            load_weights(network, find_model(as_path(recipe.start_from)) / WEIGHTS)
        task = TASKS[tuple(recipe.sides)](network, recipe, ids, seed, device)
        del ids  # the batcher has them, in far less memory

        epoch = len(task.batches)
        planned = recipe.planned_steps(epoch)
        steps = planned if steps is None else int(steps)
        if team:
            team.begin_run(model, corpus, out, steps)
        else:
            begin_run(model, corpus, out)
        decay_vectors = model.training["decay_vectors"]
        optimizer = make_optimizer(recipe, network, max(steps, planned), decay_vectors)
        train_step = team.compile_step(task, optimizer) if team else compile_step(task, optimizer)

        report(f"{network.count_params():,} parameters; an epoch is {epoch:,} steps.")
        longest_gap = max(epoch, 50)  # a small corpus overfits early, so is checked often
        fit(
            network,
            optimizer,
            train_step,
            task.batches,
            steps=steps,
            validate=task.validate,
            validate_every=min(recipe.validate_every or longest_gap, longest_gap),
            checkpoint_every=recipe.checkpoint_every,
            folder=out,
            carried=task.carried,
            report=report,
            start_epoch=task.start_epoch,
            validate_first=bool(recipe.start_from),
            team=team,
            stop=stop,
            checkpoint_seconds=checkpoint_seconds,
            chrf=task.chrf,
        )
    return model
