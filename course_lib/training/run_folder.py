"""Taking a folder for a run, and recording there how its model is made."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from course_lib.backend import tf
from course_lib.data import Corpus
from course_lib.errors import CourseError
from course_lib.files import exclusive
from course_lib.models import TextModel
from course_lib.planning import Recipe
from course_lib.progress import note
from course_lib.storage import folder as storage
from course_lib.storage.folder import CHECKPOINT, WEIGHTS, Settings
from course_lib.storage.training_text import checksum, private_folder, save_training_text


@contextmanager
def claim_folder(out: Path) -> Iterator[None]:
    """Keep other runs out of `out` during this block, and explain a lack of memory in it."""
    storage.require_model_folder(out)
    with exclusive(out, busy=f"Another run is training in {out}."):
        if (out / WEIGHTS).exists() and not (out / CHECKPOINT).exists():
            raise CourseError(
                f"{out} holds a model but no {CHECKPOINT}; choose another folder, and give this "
                "one to --from to train it further."
            )
        try:
            yield
        except tf.errors.ResourceExhaustedError as error:
            raise CourseError(
                "Training does not fit in memory; lower --batch-size, --max-length or --width."
            ) from error


def run_record(recipe: Recipe, corpus: Corpus, seed: int) -> Settings:
    """How a new run is made: the entry `training` of its `model.json`."""
    record = {
        "data": corpus.name,
        "data_sha256": corpus.fingerprint(),
        "seed": seed,
        "given_vocabulary": bool(corpus.vocabularies),
        "decay_vectors": False,
        "test_sha256": checksum(corpus.splits.test),
    }
    if recipe.start_from:
        start = storage.find_model(Path(recipe.start_from))
        record["start_sha256"] = storage.weights_header(start).sha256
    return {**record, "recipe": asdict(recipe)}


def begin_run(model: TextModel, corpus: Corpus, out: Path) -> None:
    """Write all but the weights. If `out` holds a run, it must be this one."""
    if storage.holds_weights(out):  # keep the settings that no recipe decides
        saved = storage.read_settings(out)
        model.training["decay_vectors"] = saved["training"].get("decay_vectors", False)
        model.alpha, model.by_sentence = saved["alpha"], saved.get("by_sentence", False)
    if corpus.origin:  # not in `run_record`, on which all workers must agree
        sizes = {part: len(rows) for part, rows in vars(corpus.splits).items()}
        model.training["origin"] = {**corpus.origin.for_sharing(), "sizes": sizes}
    model.save_settings(out)
    model.folder = out.absolute()
    try:
        save_training_text(out, model.training, corpus)
    except (OSError, CourseError):  # only `out` itself has to be writable
        note(f"Cannot keep the test split in {private_folder(out)}, so evaluate will need --data.")
