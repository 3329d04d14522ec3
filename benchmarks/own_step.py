"""The training step that `course train` runs, without the loop around it."""

from typing import Any

from course_lib.backend import keras
from course_lib.models.interfaces import build_network
from course_lib.planning import Recipe
from course_lib.planning.corpus_ids import CorpusIds
from course_lib.training.optimizers import make_optimizer
from course_lib.training.run import TASKS
from course_lib.training.step import compile_step
from course_lib.training.task import Task


def own_step(recipe: Recipe, ids: CorpusIds, seed: int) -> tuple[Task, Any]:
    keras.utils.set_random_seed(seed)
    network = build_network(recipe.architecture, recipe.config(ids.sizes))
    task = TASKS[*recipe.sides](network, recipe, ids, seed, "cpu")
    optimizer = make_optimizer(recipe, network, recipe.steps or 0)
    optimizer.build(network.trainable_variables)
    return task, compile_step(task, optimizer)
