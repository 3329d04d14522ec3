"""A network with its text pipeline, and the folder that holds them."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from course_lib.backend import keras
from course_lib.data import Codec
from course_lib.data.vocabulary import EOS, SOS, UNK
from course_lib.errors import CourseError
from course_lib.files import PathLike, as_path
from course_lib.models.interfaces import build_network
from course_lib.models.weights import load_last_weights, load_weights, save_weights
from course_lib.planning.architectures import architecture_of, find_architecture, least_weights
from course_lib.planning.configs import Config, vocabulary_sizes
from course_lib.planning.settings import first_difference
from course_lib.storage import folder as storage
from course_lib.storage.folder import CHECKPOINT, SETTINGS, WEIGHTS, Settings
from course_lib.storage.model_codecs import codec_settings, codecs_of, write_codecs


@dataclass
class TextModel:
    """A network with the text pipeline it was trained on.

    `codecs` has the key "text" for a language model, and "source" and "target" for a translator.
    `training` records how the model was made, in any form that JSON can hold.
    `alpha` is the length normalisation of a beam search that is given none.
    `by_sentence` suits a translator of English that learnt from single sentences: see `Decoder`.
    `folder` is where the model was loaded from or trained.
    """

    network: keras.Model
    codecs: dict[str, Codec]
    training: dict[str, Any] = field(default_factory=dict)
    alpha: float = 1.0
    by_sentence: bool = False
    folder: Path | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        _require_sizes(self.network.config, self.codecs, "The network")
        if self.translates and self.codecs["target"].vocabulary.tokens[:3] != (UNK, SOS, EOS):
            raise CourseError(f"A target vocabulary must begin {UNK}, {SOS}, {EOS}.")

    @property
    def translates(self) -> bool:
        return "target" in self.codecs

    def save(self, folder: PathLike, *, half: bool = False) -> None:
        """Write to a new or empty folder, or over an earlier save of this same model.

        With `half`, the weights are rounded to float16, which halves the file.
        """
        self.save_settings(folder)
        save_weights(self.network, as_path(folder) / WEIGHTS, half)

    def save_settings(self, folder: PathLike) -> None:
        """Write all but the weights. A folder that holds another model is refused."""
        folder = as_path(folder)
        settings = json.loads(json.dumps(self.settings()))  # as they will be read back
        storage.require_model_folder(folder)
        if storage.holds_weights(folder):
            with storage.blaming_settings(folder):
                difference = first_difference(storage.read_settings(folder), settings)
            if difference:
                raise CourseError(
                    f"{folder} holds another model ({difference}); "
                    "use the same data and settings, or another folder."
                )
        storage.write_settings(folder, settings)
        write_codecs(folder, self.codecs)

    @classmethod
    def load(cls, folder: PathLike, *, last: bool = False) -> "TextModel":
        """Read a saved model. With `last`, take a run's latest weights, and not its best."""
        folder = as_path(folder)
        settings = storage.read_settings(folder)
        saved_weights = storage.weights_header(folder).size
        if last:
            storage.require_checkpoint(folder)
        codecs = codecs_of(folder)
        with storage.blaming_settings(folder):
            config = find_architecture(settings["kind"]).config(**settings["network"])
            # Both checks come before any memory is taken for the network.
            _require_sizes(config, codecs, str(folder / SETTINGS))
            if least_weights(config) > saved_weights:
                raise CourseError(
                    f"{folder / SETTINGS} describes over {least_weights(config):,} weights, but "
                    f"{WEIGHTS} has {saved_weights:,}."
                )
            network = build_network(settings["kind"], config)
            model = cls(network, codecs, dict(settings["training"]), float(settings["alpha"]))
        model.by_sentence, model.folder = settings.get("by_sentence", False), folder.absolute()
        if last:
            load_last_weights(network, folder / CHECKPOINT)
        else:
            load_weights(network, folder / WEIGHTS)
        return model

    @classmethod
    def shipped(cls, name: str) -> "TextModel":
        """A model that comes with the course: "lm", "seq2seq", "attention" or "transformer"."""
        folders = storage.shipped_models()
        if name not in folders:
            raise CourseError(f"No model {name!r} comes with the course; try {', '.join(folders)}.")
        return cls.load(folders[name])

    def settings(self) -> Settings:
        """What `model.json` holds."""
        return {
            "format_version": storage.FORMAT_VERSION,
            "kind": architecture_of(self.network),
            "alpha": self.alpha,
            "by_sentence": self.by_sentence,
            "training": self.training,
            "network": asdict(self.network.config),
            "text": {side: codec_settings(codec) for side, codec in self.codecs.items()},
        }


def _require_sizes(config: Config, codecs: dict[str, Codec], subject: str) -> None:
    wanted = vocabulary_sizes(config)
    sizes = {side: len(codec.vocabulary) for side, codec in codecs.items()}
    if sizes != wanted:
        raise CourseError(f"{subject} needs vocabularies of sizes {wanted}, not {sizes}.")
