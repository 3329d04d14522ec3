"""A saved model: one folder with its settings, vocabularies and weights."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from course_lib.data import Codec, Tokeniser, Vocabulary
from course_lib.data.textfile import encode_lines, read_lines, write_lines
from course_lib.data.vocabulary import EOS, SOS, UNK
from course_lib.errors import CourseError
from course_lib.files import LOCK, PathLike, bundled, leftovers
from course_lib.models.language_model import LanguageModel, LanguageModelConfig
from course_lib.models.translator import Translator, TranslatorConfig
from course_lib.models.weights import load_weights, save_weights
from course_lib.progress import note

FORMAT_VERSION = 1
SETTINGS, WEIGHTS = "model.json", "weights.safetensors"
_KINDS: dict[str, tuple[Any, Any]] = {
    "language_model": (LanguageModel, LanguageModelConfig),
    "translator": (Translator, TranslatorConfig),
}


@dataclass
class TextModel:
    """A network with the text pipeline it was trained on.

    `codecs` has the key "text" for a language model, and "source" and "target" for a translator.
    `training` records how the model was made, in any form that JSON can hold.
    """

    network: LanguageModel | Translator
    codecs: dict[str, Codec]
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        sizes = {name: len(codec.vocabulary) for name, codec in self.codecs.items()}
        if sizes != (wanted := self.network.config.vocabulary_sizes()):
            raise CourseError(f"The network needs vocabularies of sizes {wanted}, not {sizes}.")
        if "target" in sizes and self.codecs["target"].vocabulary.tokens[:3] != (UNK, SOS, EOS):
            raise CourseError(f"A target vocabulary must begin {UNK}, {SOS}, {EOS}.")

    def save(self, folder: PathLike, *, half: bool = False) -> None:
        """Write to a new or empty folder, or over an earlier save of this same model.

        With `half`, the weights are rounded to float16, which halves the file.
        """
        self.save_settings(folder)
        save_weights(self.network, Path(folder) / WEIGHTS, half)

    def save_settings(self, folder: PathLike) -> None:
        """Everything but the weights. It never changes, so saving again replaces a single file."""
        folder = Path(folder)
        settings = json.loads(json.dumps(self.settings()))
        require_model_folder(folder)
        if any(folder.glob("*.safetensors")) and (saved := _read_settings(folder)) != settings:
            raise CourseError(
                f"{folder} holds another model ({_difference(saved, settings)}); "
                "use the same data and settings, or another folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        write_lines(folder / SETTINGS, [json.dumps(settings, indent=2)])
        for name, codec in self.codecs.items():
            codec.vocabulary.save(folder / f"{name}.vocab")

    @classmethod
    def load(cls, folder: PathLike) -> "TextModel":
        folder = Path(folder)
        settings = _read_settings(folder)
        if not (folder / WEIGHTS).exists():
            raise CourseError(f"{folder / WEIGHTS} is missing; if training was stopped, resume it.")
        try:
            network, config = _KINDS[settings["kind"]]
            codecs = {name: _codec(folder, name, text) for name, text in settings["text"].items()}
            model = cls(network(config(**settings["network"])), codecs, dict(settings["training"]))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise CourseError(
                f"{folder / SETTINGS} has a bad or missing entry: {error}."
            ) from error
        load_weights(model.network, folder / WEIGHTS)
        return model

    @classmethod
    def shipped(cls, name: str) -> "TextModel":
        """A model that comes with the course: "lm", "seq2seq" or "attention"."""
        if name not in (folders := _shipped()):
            raise CourseError(f"No model {name!r} comes with the course; try {', '.join(folders)}.")
        return cls.load(folders[name])

    def settings(self) -> dict[str, Any]:
        """What `model.json` holds."""
        return {
            "format_version": FORMAT_VERSION,
            "kind": next(k for k, (made, _) in _KINDS.items() if isinstance(self.network, made)),
            "training": self.training,
            "network": asdict(self.network.config),
            "text": {
                name: {"tokeniser": asdict(codec.tokeniser), "sha256": _hash(codec.vocabulary)}
                for name, codec in self.codecs.items()
            },
        }


def find_model(name: str) -> Path:
    """The folder that a command means by `name`: the user's own if there is one, else ours."""
    if (Path(name) / SETTINGS).exists():
        if name in _shipped():
            note(f"Using the folder {name} here, and not the model that comes with the course.")
        return Path(name)
    if name not in (folders := _shipped()):
        raise CourseError(
            f"{name} is not a saved model: there is no {Path(name) / SETTINGS}, and the course "
            f"comes only with {', '.join(folders)}."
        )
    return folders[name]


def _shipped() -> dict[str, Path]:
    paths = sorted(bundled("data/models").glob(f"*/{SETTINGS}"))
    return {path.parent.name: path.parent for path in paths}


def require_model_folder(folder: Path) -> None:
    """Refuse a place where saving a model could overwrite something else."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file, not a folder.")
    if (folder / SETTINGS).exists():
        _read_settings(folder)
    elif others := set(folder.glob("*")) - {folder / LOCK, *leftovers(folder)}:
        raise CourseError(
            f"{folder} holds other files, such as {min(others).name}; choose a new or empty folder."
        )


def _read_settings(folder: Path) -> dict[str, Any]:
    path = folder / SETTINGS
    if not path.is_file():
        raise CourseError(f"{folder} is not a saved model: there is no {path}.")
    try:
        settings = json.loads("\n".join(read_lines(path)))
        version = settings["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged, or is not from this course.") from error
    if version != FORMAT_VERSION:
        raise CourseError(
            f"{path} has format version {version}, but this release reads {FORMAT_VERSION}; "
            "update the course."
        )
    return settings


def _codec(folder: Path, name: str, settings: dict[str, Any]) -> Codec:
    path = folder / f"{name}.vocab"
    vocabulary = Vocabulary.load(path)
    if _hash(vocabulary) != settings["sha256"]:
        raise CourseError(f"{path} is not the vocabulary that this model was trained with.")
    return Codec(Tokeniser(**settings["tokeniser"]), vocabulary)


def _hash(vocabulary: Vocabulary) -> str:
    return hashlib.sha256(encode_lines(vocabulary.tokens)).hexdigest()


def _difference(saved: Any, wanted: Any, name: str = "") -> str:
    """Words for the first setting that differs."""
    if name.endswith("data_sha256"):
        return "it was trained on other data, or on another split of it"
    if isinstance(saved, dict) and isinstance(wanted, dict):
        for key in {**saved, **wanted}:
            if saved.get(key) != wanted.get(key):
                return _difference(saved.get(key), wanted.get(key), f"{name} {key}")
    name = name.removeprefix(" training").removeprefix(" recipe")
    return f"its{name} is {saved}, not {wanted}"
