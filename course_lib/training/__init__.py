"""The training loop, the presets and the scores. Importing this loads TensorFlow."""

from course_lib.training.evaluation import evaluate, score_translations
from course_lib.training.loop import History, fit
from course_lib.training.optimizers import Trapezoid
from course_lib.training.presets import Recipe, preset
from course_lib.training.run import train

__all__ = [
    "History",
    "Recipe",
    "Trapezoid",
    "evaluate",
    "fit",
    "preset",
    "score_translations",
    "train",
]
