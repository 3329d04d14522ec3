"""A whole run: a recipe and a corpus in, a saved model out."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from course_lib.backend import keras
from course_lib.data import Corpus, write_lines
from course_lib.data.corpus import OWN_FILES, read_examples
from course_lib.errors import CourseError
from course_lib.files import PathLike, exclusive
from course_lib.models import TextModel
from course_lib.models.saved import WEIGHTS, require_model_folder
from course_lib.progress import note
from course_lib.training.feeding import shared_device
from course_lib.training.loop import CHECKPOINT, fit
from course_lib.training.optimizers import make_optimizer
from course_lib.training.presets import Recipe
from course_lib.training.tasks import LanguageModelling, Translation


def train(
    recipe: Recipe,
    corpus: Corpus,
    out: PathLike,
    *,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
) -> TextModel:
    """Train in the folder `out`, or carry on there, and return the best model so far.

    `steps` is where to stop. Stopping early leaves the recipe's schedule as it is, so that the run
    can be finished later; going past its end stretches it. `device` is where batches are gathered,
    as in `open_device`.
    """
    out, parallel = Path(out), len(corpus.tokenisers) == 2
    if len(corpus.tokenisers) != len(recipe.max_sizes):
        raise CourseError("A language model trains on lines of text, and a translator on pairs.")
    device = shared_device(device)
    require_model_folder(out)
    with exclusive(out, busy=f"Another run is training in {out}."):
        if (out / WEIGHTS).exists() and not (out / CHECKPOINT).exists():
            raise CourseError(f"{out} holds a model but no {CHECKPOINT}; choose another folder.")
        keras.utils.set_random_seed(seed)
        task = (Translation if parallel else LanguageModelling)(recipe, corpus, seed, device)
        record = {"data": corpus.name, "data_sha256": corpus.fingerprint(), "seed": seed}
        model = TextModel(task.network, task.codecs, {**record, "recipe": asdict(recipe)})
        model.save_settings(out)
        if corpus.name == OWN_FILES:
            rows = corpus.splits.test
            sides = zip(*rows, strict=True) if parallel else [rows]
            for path, lines in zip(_test_files(model, out), sides, strict=True):
                write_lines(path, lines)

        planned = recipe.steps or recipe.epochs * len(task.batches)
        steps = planned if steps is None else steps
        note(
            f"{task.network.count_params():,} parameters; an epoch is {len(task.batches):,} steps."
        )
        epoch = max(len(task.batches), 50)  # a small corpus overfits early, so is checked often
        optimizer = make_optimizer(recipe, task.network, max(steps, planned))
        fit(
            task.network,
            optimizer,
            task.compile(optimizer),
            task.batches,
            steps=steps,
            validate=task.validate,
            validate_every=min(recipe.validate_every or epoch, epoch),
            checkpoint_every=recipe.checkpoint_every,
            folder=out,
            carried=task.carried,
            report=note,
        )
    return model


def held_out(model: TextModel, folder: PathLike) -> list[Any]:
    """The test split of the data that the model in `folder` was trained on."""
    if "data" not in model.training:
        raise CourseError(f"{folder} does not record its data; give test files with --data.")
    if model.training["data"] == OWN_FILES:
        return read_examples(_test_files(model, Path(folder)), len(model.codecs) == 2, None)
    return Corpus.named(model.training["data"]).splits.test


def _test_files(model: TextModel, folder: Path) -> list[Path]:
    return [folder / f"test.{side}.txt" for side in model.network.config.vocabulary_sizes()]
