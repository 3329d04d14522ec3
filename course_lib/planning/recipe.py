"""Everything that decides a run, apart from its data and its seed."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, is_dataclass, replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from course_lib.arguments import require_known, require_positive
from course_lib.data.subwords import DEFAULT_SIZE
from course_lib.errors import CourseError
from course_lib.planning.architectures import architecture_of, find_architecture
from course_lib.planning.configs import SIZE_FIELDS, Config

DEFAULT_EPOCHS = 5
_COUNTS = ["subwords", "min_count", "batch_size", "length", "longest", "steps", "epochs"]
_COUNTS += ["sampled", "sampled_until", "validate_every", "checkpoint_every"]
_SHARES = ["fall", "beta_2", "label_smoothing", "renumbering", "subword_sampling"]
# The settings that do nothing in a model with this number of sides.
IDLE_SETTINGS = {
    1: ["longest", "renumbering", "subword_sampling"],
    2: ["sampled", "sampled_until", "activation_penalties"],
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Everything that `train` needs besides the data.

    `network` is a config, such as `TranslatorConfig(cell="gru")`, or a dict of its settings. It is
    kept as a dict, without the vocabularies' sizes, which only the corpus can give.
    """

    architecture: str  # a name in `ARCHITECTURES`; a config in `network` sets it
    network: Config = field(default_factory=dict)
    start_from: str | None = None  # a saved model to fine-tune; `preset` sets it
    max_sizes: tuple[int, ...]  # of the vocabulary of each side
    subwords: int = DEFAULT_SIZE  # a side that is read as subwords has this limit too
    min_count: int = 1  # a rarer token becomes <unk>
    batch_size: int
    length: int  # a language model's window, or a translator's longest sentence in ids
    longest: int | None = None  # `length` rises up to this, if need be, to keep 98% of the pairs
    steps: int | None = None
    epochs: int | None = None  # in place of `steps`; with neither, a run has `DEFAULT_EPOCHS`
    optimizer: Literal["adam", "muon", "sgd"]  # only "sgd" keeps one learning rate throughout
    learning_rate: float
    fall: float = 0.5  # the share of the run over which the rate falls to zero
    beta_2: float = 0.98
    weight_decay: float | None = None
    clip: float  # the largest norm of the gradient
    loss_per: Literal["row", "token"]  # divide the summed loss by a batch's rows, or mean tokens
    unigram_bias: bool = False  # start the softmax's bias at the tokens' log frequencies
    label_smoothing: float = 0.0
    renumbering: float = 0.0  # the chance, in each epoch, that a pair's numbers are replaced
    subword_sampling: float = 0.0  # the chance that a subword of a source is cut in two
    sampled: int | None = None  # negatives in a sampled softmax; None for the full one
    sampled_until: int | None = None  # the step from which the full softmax takes over
    # Weights of the mean square of a language model's features, and of their change per position.
    activation_penalties: tuple[float, float] | None = None
    validate_every: int | None = None  # steps; besides, no epoch passes without validation
    checkpoint_every: int = 200

    def __post_init__(self) -> None:
        config = self.network
        if is_dataclass(type(config)):  # a frozen dataclass can only be changed in this way
            if type(config) is not find_architecture(self.architecture).config:
                object.__setattr__(self, "architecture", architecture_of(config))
            object.__setattr__(self, "network", without_sizes(asdict(config)))
        for name, value in vars(self).items():
            object.__setattr__(self, name, _without_numpy(value))
            if value is not None:
                _require_possible(name, getattr(self, name))
        if self.steps and self.epochs:
            raise CourseError(
                f"The recipe has both steps={self.steps} and epochs={self.epochs}; "
                "set one of them to None."
            )
        for name in IDLE_SETTINGS.get(len(self.max_sizes), []):
            if getattr(self, name):
                task = "language model" if len(self.max_sizes) == 2 else "translator"
                raise CourseError(f"The recipe's {name} is only for a {task}.")

    def planned_steps(self, epoch: int) -> int:
        """The length of the run, if an epoch has this many steps."""
        return self.steps or (self.epochs or DEFAULT_EPOCHS) * epoch

    @property
    def sides(self) -> list[str]:
        """["text"] for a language model, and ["source", "target"] for a translator."""
        sides = find_architecture(self.architecture).sides
        if len(sides) != len(self.max_sizes):
            task = "translator" if len(sides) == 2 else "language model"
            raise CourseError(f"The architecture {self.architecture} needs a recipe for a {task}.")
        return sides

    def config(self, sizes: Mapping[str, int] | None = None) -> Config:
        """The network's config, for vocabularies of these sizes, or else of `max_sizes`."""
        sizes = sizes or dict(zip(self.sides, self.max_sizes, strict=True))
        return find_architecture(self.architecture).configure(self.network, sizes)


def with_network(recipe: Recipe, **changes: Any) -> Recipe:
    """A copy of `recipe` in which these settings of the network are changed."""
    return replace(recipe, network={**recipe.network, **changes})


def without_sizes(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A network's settings, less the sizes of its vocabularies."""
    return {name: value for name, value in settings.items() if name not in SIZE_FIELDS.values()}


def _without_numpy(value: Any) -> Any:
    """`value` with Python's numbers in place of NumPy's, which `model.json` cannot hold."""
    if isinstance(value, Mapping):
        return {name: _without_numpy(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_without_numpy(item) for item in value)
    return value.item() if isinstance(value, np.generic) else value


def _require_possible(name: str, value: Any) -> None:
    """Refuse a value that the recipe's field `name` cannot have."""
    number = float(value) if isinstance(value, Real) else math.nan  # NaN is in no range
    if name in _COUNTS:
        require_positive(**{name: value})
    elif name == "max_sizes":
        for size in value:
            require_positive(vocab_size=size)
    elif name in _SHARES and not 0 <= number <= 1:
        raise CourseError(f"{name} is a number from 0 to 1, not {value!r}.")
    elif name in ("learning_rate", "clip") and not 0 < number < math.inf:
        raise CourseError(f"{name} is a number above 0, not {value!r}.")
    elif name == "weight_decay" and not 0 <= number < math.inf:
        raise CourseError(f"{name} is a number from 0 up, not {value!r}.")
    elif name == "optimizer":
        require_known([value], ["adam", "muon", "sgd"], "optimizer")
    elif name == "loss_per":
        require_known([value], ["row", "token"], "loss_per")
