"""The training loop, the presets and the scores. Importing this loads TensorFlow."""

from course_lib.planning.presets import Recipe, preset
from course_lib.training.bleu import bootstrap_translations, score_translations
from course_lib.training.evaluation import evaluate
from course_lib.training.feeding import as_tensors, shared_device
from course_lib.training.loop import History, fit
from course_lib.training.losses import sampled_cross_entropy
from course_lib.training.optimizers import Trapezoid
from course_lib.training.queues import running
from course_lib.training.run import train

__all__ = [
    "History",
    "Recipe",
    "Trapezoid",
    "as_tensors",
    "bootstrap_translations",
    "evaluate",
    "fit",
    "preset",
    "running",
    "sampled_cross_entropy",
    "score_translations",
    "shared_device",
    "train",
]
