"""What `--cell`, `--width`, `--layers`, `--heads` and `--dropout` do to a recipe's network."""

from numbers import Integral, Real

from course_lib.errors import CourseError
from course_lib.limits import MAX_LAYERS, MAX_WIDTH
from course_lib.planning.configs import Config
from course_lib.planning.recipe import Recipe, with_network

# A config's messages name its fields. A user who gave a flag reads the flag's name instead.
_FLAG_OF_FIELD = {
    "`cell`": "--cell",
    "`width`": "--width",
    "`heads`": "--heads",
    "`window`": "window (--max-length)",
}


def apply_network_flags(
    recipe: Recipe,
    *,
    cell: str | None,
    width: int | None,
    layers: int | None,
    heads: int | None,
    dropout: float | None,
    window: int | None,
) -> Recipe:
    """Check the values that are not None, and return `recipe` with them in its network."""
    config = recipe.config()
    changes: dict[str, object] = {}
    if window and hasattr(config, "window"):
        changes["window"] = window
    if cell is not None:
        if not hasattr(config, "cell"):
            raise CourseError("--cell is only for recurrent networks.")
        changes["cell"] = cell
    if heads is not None:
        if not hasattr(config, "heads"):
            raise CourseError("--heads is only for a transformer or a gpt.")
        changes["heads"] = _whole_number("--heads", heads, MAX_WIDTH)
    if dropout is not None:
        if not (isinstance(dropout, Real) and 0 <= float(dropout) < 1):
            raise CourseError(f"--dropout is a probability from 0 to below 1, not {dropout!r}.")
        changes.update(embedding_dropout=dropout, output_dropout=dropout)
    if width is not None:
        changes.update(_widths(config, _whole_number("--width", width, MAX_WIDTH)))
    if layers is not None:
        for name in ("layers", "encoder_layers", "decoder_layers"):
            if hasattr(config, name):
                changes[name] = _whole_number("--layers", layers, MAX_LAYERS)

    recipe = with_network(recipe, **changes)
    try:
        recipe.config()  # so that a mistake shows now, and not after the corpus is read
    except CourseError as error:
        message = str(error)
        for field, flag in _FLAG_OF_FIELD.items():
            message = message.replace(field, flag)
        raise CourseError(message) from None
    return recipe


def _widths(config: Config, width: int) -> dict[str, int]:
    """The new `width`, and the config's other widths in the same proportion to it as before."""
    encoder_is_halved = getattr(config, "encoder_width", config.width) < config.width
    if encoder_is_halved and width % 2 != 0:
        raise CourseError(
            f"--width must be even, since each direction of the encoder gets half; not {width}."
        )
    widths = {"width": width}
    for name in ("encoder_width", "feed_forward"):
        if hasattr(config, name):
            widths[name] = max(1, width * getattr(config, name) // config.width)
    return widths


def _whole_number(flag: str, value: int, most: int) -> int:
    if not (isinstance(value, Integral) and 1 <= value <= most):
        raise CourseError(f"{flag} is a whole number from 1 to {most}, not {value!r}.")
    return int(value)
