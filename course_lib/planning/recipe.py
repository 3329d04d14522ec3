"""Everything that decides a run, apart from its data and its seed."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, is_dataclass, replace
from typing import Any, Literal

from course_lib.data.subwords import DEFAULT_SIZE
from course_lib.errors import CourseError
from course_lib.planning.architectures import architecture_of, find_architecture
from course_lib.planning.configs import SIZE_FIELDS, Config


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
    epochs: int = 5  # the length of the run if `steps` is None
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
