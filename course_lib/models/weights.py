"""A model's weights by name: to copy them, save them and load them."""

from collections.abc import Mapping

import numpy as np

from course_lib.backend import keras, tf
from course_lib.errors import CourseError
from course_lib.files import PathLike, as_path
from course_lib.storage.arrays import read_arrays, write_arrays

Variables = Mapping[str, keras.Variable | tf.Variable]


def named_weights(part: object, kind: str = "weights") -> dict[str, keras.Variable]:
    """Return a model's weights under the attributes that lead to them, such as `decoder.0.kernel`.

    Keras' own names will not do: they depend on how many layers the process made before. A weight
    that no public attribute leads to is numbered within its layer, so none is left out.
    With `kind` as "variables", the layers' random state is included.
    """
    if isinstance(part, keras.Variable):
        return {"": part}
    found = {}
    for name, child in _children(part, kind).items():
        for path, weight in named_weights(child, kind).items():
            found[f"{name}.{path}" if path else name] = weight
    if isinstance(part, keras.Layer):
        reached = {id(weight) for weight in found.values()}
        others = [weight for weight in getattr(part, kind) if id(weight) not in reached]
        found |= {str(number): weight for number, weight in enumerate(others)}
    return found


def _children(part: object, kind: str) -> Mapping[str, object]:
    """The things within a layer or a list that may hold weights, by name."""
    if isinstance(part, keras.layers.Bidirectional):
        return {"forward": part.forward_layer, "backward": part.backward_layer}
    if type(part).__module__.startswith("keras.src.layers."):  # its attributes are Keras' own
        weights = getattr(part, kind)
        by_name = {weight.name: weight for weight in weights}
        return by_name if len(by_name) == len(weights) else {}  # if names repeat, numbers serve
    if isinstance(part, keras.Layer):
        return {name: child for name, child in vars(part).items() if not name.startswith("_")}
    if isinstance(part, list | tuple):
        return {str(number): child for number, child in enumerate(part)}
    return {}


def copy_weights(source: keras.Layer, target: keras.Layer) -> None:
    """Give `target` the weights of `source`. Their attributes must have the same names."""
    assign(_built_weights(target), values_of(_built_weights(source)), "The first model")


def save_weights(model: keras.Layer, path: PathLike, half: bool = False) -> None:
    """Write the model's weights to a file; with `half`, as float16. They load as float32."""
    arrays = values_of(_built_weights(model))
    if half:
        if max(np.abs(array).max() for array in arrays.values()) > np.finfo(np.float16).max:
            raise CourseError("A weight is too large for float16.")
        arrays = {name: array.astype(np.float16) for name, array in arrays.items()}
    write_arrays(as_path(path), arrays)


def load_weights(model: keras.Layer, path: PathLike) -> None:
    """Fill a built model from a file that `save_weights` wrote for a model of the same shape."""
    assign(_built_weights(model), read_arrays(as_path(path))[0], str(path))


def load_last_weights(model: keras.Layer, checkpoint: PathLike) -> None:
    """Fill a built model from a run's checkpoint, which also holds the optimizer's state."""
    entries, _ = read_arrays(as_path(checkpoint))
    prefix = "weights/"
    arrays = {n.removeprefix(prefix): entries[n] for n in entries if n.startswith(prefix)}
    assign(_built_weights(model), arrays, str(checkpoint))


def values_of(variables: Variables) -> dict[str, np.ndarray]:
    return {name: variable.numpy() for name, variable in variables.items()}


def assign(variables: Variables, arrays: Mapping[str, np.ndarray], origin: str) -> None:
    """Fill each variable from the array of its name. If any name or shape differs, none changes."""
    for name in sorted({*variables, *arrays}):
        wanted = tuple(variables[name].shape) if name in variables else "nothing"
        found = arrays[name].shape if name in arrays else "nothing"
        if wanted != found:
            raise CourseError(f"{origin} does not fit: for {name} it has {found}, not {wanted}.")
    for name, variable in variables.items():
        variable.assign(arrays[name].astype(tf.as_dtype(variable.dtype).as_numpy_dtype))


def _built_weights(model: keras.Layer) -> dict[str, keras.Variable]:
    weights = named_weights(model)
    if not weights and not getattr(model, "built", False):
        raise CourseError(
            f"This {type(model).__name__} has no Keras weights; if it is a Keras layer or model, "
            "build it or call it first."
        )
    return weights
