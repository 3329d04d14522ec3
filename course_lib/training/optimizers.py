"""The optimizers of the presets, and their learning rate schedule."""

from course_lib.backend import keras, tf
from course_lib.planning import Recipe
from course_lib.training.fast.adam import FusedAdam


class Trapezoid(keras.optimizers.schedules.LearningRateSchedule):
    """Climbs to `peak` in 100 steps, holds, and falls to 0 over the last `fall` of `steps`."""

    def __init__(self, peak: float, steps: int, fall: float = 0.5) -> None:
        self.peak, self.steps, self.fall = peak, steps, fall

    def __call__(self, step: tf.Tensor) -> tf.Tensor:
        step = tf.cast(step, tf.float32)
        rising = (step + 1) / 100
        falling = (1 - step / self.steps) / self.fall
        return self.peak * tf.clip_by_value(tf.minimum(rising, falling), 0.0, 1.0)


def make_optimizer(
    recipe: Recipe, network: keras.Model, steps: int, decay_vectors: bool = False
) -> keras.Optimizer:
    """The recipe's optimizer, for a run of `steps` steps.

    Weight decay shrinks matrices only: not biases, nor the gains of normalisation layers.
    With `decay_vectors` it shrinks all but the softmax's bias.
    """
    schedule = Trapezoid(recipe.learning_rate, steps, recipe.fall)
    decay = recipe.weight_decay
    if recipe.optimizer == "sgd":
        optimizer = keras.optimizers.SGD(recipe.learning_rate, weight_decay=decay)
    elif recipe.optimizer == "muon":  # it leaves embeddings and vectors to Adam
        optimizer = keras.optimizers.Muon(
            schedule, weight_decay=decay, adam_beta_2=recipe.beta_2, adam_weight_decay=decay
        )
    else:
        optimizer = FusedAdam(schedule, beta_2=recipe.beta_2, weight_decay=decay)
    # A GRU's bias has two rows, so it is known by its name.
    vectors = [weight for weight in network.weights if weight.ndim < 2 or weight.name == "bias"]
    optimizer.exclude_from_weight_decay([network.bias] if decay_vectors else vectors)
    return optimizer
