"""A whole run: a recipe and a corpus in, a saved model out."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path

from course_lib.backend import keras, tf
from course_lib.data import Corpus
from course_lib.data.corpus import OWN_FILES
from course_lib.errors import CourseError
from course_lib.files import PathLike, exclusive
from course_lib.models import TextModel
from course_lib.models.saved import WEIGHTS, require_model_folder
from course_lib.planning.encoding import encode
from course_lib.planning.inspection import describe
from course_lib.planning.presets import Recipe
from course_lib.progress import note
from course_lib.training.feeding import shared_device
from course_lib.training.held_out import save_test_set
from course_lib.training.loop import CHECKPOINT, fit
from course_lib.training.optimizers import make_optimizer
from course_lib.training.tasks import LanguageModelling, Translation
from course_lib.training.team import Team, usual_team


def train(
    recipe: Recipe,
    corpus: Corpus,
    out: PathLike,
    *,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    report: Callable[[str], None] = note,
) -> TextModel:
    """Train in the folder `out`, or carry on there, and return the best model so far.

    `steps` is where to stop. Stopping early leaves the recipe's schedule as it is, so that the run
    can be finished later; going past its end stretches it. `device` is where batches are gathered,
    as in `open_device`. `report` gets the notes, the warnings and the validation scores.
    The work is shared out as `TF_CONFIG` and the number of GPUs direct.
    """
    team = usual_team()
    out, device = Path(out), shared_device(device)
    if too_small := corpus.too_small():
        raise CourseError(too_small)
    with _claim(out) if team.is_chief else nullcontext(), _explained(team):
        encoded = encode(corpus, recipe)
        for message in describe(corpus, recipe, encoded, steps).messages():
            report(message)
        keras.utils.set_random_seed(seed)
        with team.strategy.scope():
            kind = Translation if corpus.parallel else LanguageModelling
            task = kind(recipe, encoded, seed, device)
            planned = recipe.steps or recipe.epochs * len(task.batches)
            steps = planned if steps is None else steps
            optimizer = make_optimizer(recipe, task.network, max(steps, planned))
        del encoded  # the batcher has the ids, in far less memory

        record = {"data": corpus.name, "data_sha256": corpus.fingerprint(), "seed": seed}
        record.update(given_vocabulary=bool(corpus.vocabularies), recipe=asdict(recipe))
        model = TextModel(task.network, task.codecs, record)
        if (job := json.dumps([model.settings(), steps])) != team.from_chief(job):
            raise CourseError("This worker's data or settings differ from the chief's.")
        if team.is_chief:
            model.save_settings(out)
            if corpus.name == OWN_FILES:
                save_test_set(model, out, corpus.splits.test)

        shared = f", each shared among {team.replicas} replicas" * (team.replicas > 1)
        count, epoch = task.network.count_params(), len(task.batches)
        report(f"{count:,} parameters; an epoch is {epoch:,} steps{shared}.")
        epoch = max(epoch, 50)  # a small corpus overfits early, so is checked often
        fit(
            task.network,
            optimizer,
            task.compile(optimizer, team),
            task.batches,
            steps=steps,
            validate=task.validate,
            validate_every=min(recipe.validate_every or epoch, epoch),
            checkpoint_every=recipe.checkpoint_every,
            folder=out,
            carried=task.carried,
            report=report,
            team=team,
        )
    return model


@contextmanager
def _claim(out: Path) -> Iterator[None]:
    require_model_folder(out)
    with exclusive(out, busy=f"Another run is training in {out}."):
        if (out / WEIGHTS).exists() and not (out / CHECKPOINT).exists():
            raise CourseError(f"{out} holds a model but no {CHECKPOINT}; choose another folder.")
        yield


@contextmanager
def _explained(team: Team) -> Iterator[None]:
    errors = tf.errors
    try:
        yield
    except errors.ResourceExhaustedError as error:
        raise CourseError(
            "A batch does not fit in memory; lower --batch-size or --max-length."
        ) from error
    except (
        errors.UnavailableError,
        errors.AbortedError,
        errors.CancelledError,
        errors.DeadlineExceededError,
    ) as error:
        if team.replicas == 1:
            raise
        raise CourseError(
            "Another worker has stopped; start them all again to carry on."
        ) from error
