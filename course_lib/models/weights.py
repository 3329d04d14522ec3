"""Arrays on disk, as safetensors with a checksum. No pickle is written or read."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from course_lib.backend import keras
from course_lib.errors import CourseError
from course_lib.files import PathLike, write_atomically


def named_weights(layer: Any, prefix: str = "") -> dict[str, Any]:
    """A model's weights by the attributes that lead to them, such as `decoder.0.kernel`.

    Keras' own names will not do: they depend on how many layers the process made before.
    """
    if isinstance(layer, keras.layers.Bidirectional):
        parts = {"forward": layer.forward_layer, "backward": layer.backward_layer}
    elif type(layer).__module__.startswith("keras.src.layers."):
        parts = {weight.name: weight for weight in layer.weights}
    elif isinstance(layer, keras.Layer):
        parts = {name: part for name, part in vars(layer).items() if not name.startswith("_")}
    elif isinstance(layer, list | tuple):
        parts = {str(position): part for position, part in enumerate(layer)}
    else:
        return {prefix.rstrip("."): layer} if isinstance(layer, keras.Variable) else {}
    return {
        path: weight
        for name, part in parts.items()
        for path, weight in named_weights(part, f"{prefix}{name}.").items()
    }


def save_weights(model: Any, path: PathLike, half: bool = False) -> None:
    """With `half`, as float16. They are float32 again once loaded."""
    weights = named_weights(model)
    if {id(weight) for weight in weights.values()} != {id(weight) for weight in model.weights}:
        raise CourseError(
            "To be saved, each layer must be a public attribute, or in a list in one."
        )
    arrays = {name: weight.numpy() for name, weight in weights.items()}
    if half:
        if max(np.abs(array).max() for array in arrays.values()) > np.finfo(np.float16).max:
            raise CourseError("A weight is too large for float16.")
        arrays = {name: array.astype(np.float16) for name, array in arrays.items()}
    _save(arrays, path, None)


def load_weights(model: Any, path: PathLike) -> None:
    """Fill a built model from a file that `save_weights` wrote for a model of the same shape."""
    load_variables(named_weights(model), path)


def copy_weights(source: Any, target: Any) -> None:
    """Give `target` the weights of `source`. Their attributes must have the same names."""
    arrays = {name: weight.numpy() for name, weight in named_weights(source).items()}
    _assign(named_weights(target), arrays, "The first model")


def save_variables(variables: Mapping[str, Any], path: PathLike, notes: Any = None) -> None:
    """Write Keras or TensorFlow variables, and any `notes` that JSON can hold."""
    _save({name: variable.numpy() for name, variable in variables.items()}, path, notes)


def _save(values: Mapping[str, Any], path: PathLike, notes: Any) -> None:
    arrays = {name: np.asarray(value, order="C") for name, value in values.items()}
    text = json.dumps(notes)
    metadata = {"notes": text, "sha256": _checksum(arrays, text)}
    try:
        write_atomically(path, safetensors.numpy.save(arrays, metadata))
    except OSError as error:
        raise CourseError(
            f"Cannot write {path}: {error.strerror}; what was saved before is whole, so mend that "
            "and run the same command again."
        ) from error


def load_variables(variables: Mapping[str, Any], path: PathLike) -> Any:
    """Fill the variables and return the notes. If the file is refused, none is changed."""
    if not Path(path).is_file():
        raise CourseError(f"{path} does not exist.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError) as error:
        raise CourseError(f"{path} is cut short or damaged ({error}).") from error
    if metadata.get("sha256") != _checksum(arrays, metadata.get("notes", "")):
        raise CourseError(f"{path} is damaged: its checksum does not match.")
    _assign(variables, arrays, str(path))
    return json.loads(metadata["notes"])


def _assign(variables: Mapping[str, Any], arrays: Mapping[str, np.ndarray], origin: str) -> None:
    for name in sorted({*variables, *arrays}):
        wanted = tuple(variables[name].shape) if name in variables else "nothing"
        found = arrays[name].shape if name in arrays else "nothing"
        if wanted != found:
            raise CourseError(f"{origin} does not fit: for {name} it has {found}, not {wanted}.")
    for name, variable in variables.items():
        variable.assign(arrays[name].astype(getattr(variable.dtype, "name", variable.dtype)))


def _checksum(arrays: Mapping[str, np.ndarray], notes: str) -> str:
    digest = hashlib.sha256(notes.encode())
    for name in sorted(arrays):
        digest.update(name.encode())
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
