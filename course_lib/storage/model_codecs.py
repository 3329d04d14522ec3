"""A saved model's tokenisers and vocabularies. `model.json` has a hash of each of their files."""

import hashlib
from dataclasses import asdict
from pathlib import Path

from course_lib.data import Codec, Tokeniser, Vocabulary
from course_lib.data.reading.textfile import encode_lines
from course_lib.errors import CourseError
from course_lib.files import PathLike, sha256, write_atomically
from course_lib.storage.folder import Settings, blaming_settings, find_model, read_settings


def codec_settings(codec: Codec) -> Settings:
    """The entry of one side under `text` in `model.json`."""
    tokeniser = asdict(codec.tokeniser)
    if codec.tokeniser.subwords:  # they have a file of their own
        tokeniser["subwords"] = hashlib.sha256(codec.tokeniser.subwords).hexdigest()
    return {"tokeniser": tokeniser, "sha256": _hash(codec.vocabulary)}


def write_codecs(folder: Path, codecs: dict[str, Codec]) -> None:
    for side, codec in codecs.items():
        codec.vocabulary.save(folder / f"{side}.vocab")
        if codec.tokeniser.subwords:
            write_atomically(folder / f"{side}.spm", codec.tokeniser.subwords)


def codecs_of(model: PathLike) -> dict[str, Codec]:
    """Read the codec of each side of a model, given its folder or a shipped model's name."""
    folder = find_model(Path(model))
    codecs = {}
    with blaming_settings(folder):
        for side, saved in read_settings(folder)["text"].items():
            path = folder / f"{side}.vocab"
            vocabulary = Vocabulary.load(path)
            if _hash(vocabulary) != saved["sha256"]:
                raise CourseError(f"{path} is not the vocabulary that this model was trained with.")
            options = saved["tokeniser"]
            if options.get("unit") == "subword":
                options["subwords"] = _read_subwords(folder / f"{side}.spm", options["subwords"])
            codecs[side] = Codec(Tokeniser(**options), vocabulary)
    return codecs


def _read_subwords(path: Path, checksum: str) -> bytes:
    if not path.is_file() or sha256(path) != checksum:
        raise CourseError(
            f"{path} is missing, or does not hold the subwords that this model was trained with; "
            "the command that trained it writes them again."
        )
    return path.read_bytes()


def _hash(vocabulary: Vocabulary) -> str:
    return hashlib.sha256(encode_lines(vocabulary.tokens)).hexdigest()
