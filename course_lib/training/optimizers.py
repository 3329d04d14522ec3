"""The optimizers of the presets, and their learning rate schedule."""

from typing import Any

from course_lib.backend import keras, tf
from course_lib.planning.presets import Recipe


class Trapezoid(keras.optimizers.schedules.LearningRateSchedule):
    """Climbs to `peak` in 100 steps, holds, and falls to 0 over the last `fall` of `steps`."""

    def __init__(self, peak: float, steps: int, fall: float = 0.5) -> None:
        self.peak, self.steps, self.fall = peak, steps, fall

    def __call__(self, step: Any) -> tf.Tensor:
        step = tf.cast(step, tf.float32)
        rising, falling = (step + 1) / 100, (1 - step / self.steps) / self.fall
        return self.peak * tf.clip_by_value(tf.minimum(rising, falling), 0.0, 1.0)


class FusedAdam(keras.optimizers.Adam):
    """Keras' Adam, in one pass over each weight where Keras makes a dozen. For dense gradients."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        index, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].value.handle,
            v=self._velocities[index].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )


def make_optimizer(recipe: Recipe, network: Any, steps: int) -> Any:
    if recipe.optimizer == "sgd":
        optimizer = keras.optimizers.SGD(recipe.learning_rate, weight_decay=recipe.weight_decay)
    else:
        schedule = Trapezoid(recipe.learning_rate, steps, recipe.fall)
        optimizer = FusedAdam(schedule, beta_2=recipe.beta_2, weight_decay=recipe.weight_decay)
    optimizer.exclude_from_weight_decay([network.bias])
    return optimizer
