"""The table of architectures: for each name, the class of its config and of its network."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from pkgutil import resolve_name

from course_lib.arguments import require_known
from course_lib.errors import CourseError
from course_lib.planning.configs import (
    SIZE_FIELDS,
    Config,
    GPTConfig,
    LanguageModelConfig,
    TransformerConfig,
    TranslatorConfig,
    vocabulary_sizes,
)


@dataclass(frozen=True)
class Architecture:
    config: type
    network: type | str  # a class, or "module:Class", which puts off loading TensorFlow

    @property
    def sides(self) -> list[str]:
        """["text"] for a language model, and ["source", "target"] for a translator."""
        names = {field.name for field in fields(self.config)}
        return [side for side, name in SIZE_FIELDS.items() if name in names]

    @property
    def network_class(self) -> type:
        return resolve_name(self.network) if isinstance(self.network, str) else self.network

    def configure(self, settings: Mapping[str, object], sizes: Mapping[str, int]) -> Config:
        """Make a config with these settings, for vocabularies of these sizes."""
        names = [field.name for field in fields(self.config)]
        known = [name for name in names if name not in SIZE_FIELDS.values()]
        require_known(settings, known, "network setting")
        size_settings = {SIZE_FIELDS[side]: size for side, size in sizes.items()}
        try:
            return self.config(**size_settings, **settings)
        except TypeError as error:  # Python's words name the setting that is missing
            raise CourseError(f"The recipe's network is incomplete: {error}.") from error


# A saved model records the name as its `kind`.
ARCHITECTURES = {
    "language_model": Architecture(LanguageModelConfig, "course_lib.models:LanguageModel"),
    "translator": Architecture(TranslatorConfig, "course_lib.models:Translator"),
    "transformer": Architecture(TransformerConfig, "course_lib.models:Transformer"),
    "gpt": Architecture(GPTConfig, "course_lib.models:GPT"),
}
_BUILT_IN = frozenset(ARCHITECTURES)


def register_architecture(name: str, config: type, network: type) -> None:
    """Let `train` and `TextModel` use a network of your own; docs/experiments.md has an example.

    `config` is a dataclass with the field `vocabulary_size` for a language model, or the fields
    `source_size` and `target_size` for a translator. `network(config)` is a `keras.Model` that
    has the methods of `LanguageModelProtocol` or `TranslatorProtocol`.
    """
    if name in _BUILT_IN:
        raise CourseError(f"The course has an architecture called {name}; choose another name.")
    architecture = Architecture(config, network)
    if not is_dataclass(config) or architecture.sides not in (["text"], ["source", "target"]):
        raise CourseError(
            "A config must be a dataclass with the field vocabulary_size, or with the fields "
            "source_size and target_size."
        )
    ARCHITECTURES[name] = architecture


def find_architecture(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise CourseError(
            f"There is no architecture {name!r}; choose from {', '.join(ARCHITECTURES)}, or first "
            "run the code that gives it to register_architecture."
        )
    return ARCHITECTURES[name]


def architecture_of(instance: object) -> str:
    """The name under which the class of a config or network, or its nearest base, is registered."""
    for base in type(instance).__mro__:
        for name, row in ARCHITECTURES.items():
            registered = row.config if is_dataclass(instance) else row.network_class
            if base is registered:
                return name
    raise CourseError(f"First give {type(instance).__name__} to register_architecture.")


def least_weights(config: Config) -> int:
    """Count the weights of the embeddings and the layers' matrices; 0 without `layer_weights`."""
    if not hasattr(config, "layer_weights"):
        return 0
    return config.width * sum(vocabulary_sizes(config).values()) + sum(config.layer_weights())
