"""The lines or pairs that a model is scored on, cleaned alike for Python and the terminal."""

import os
from collections.abc import Sequence
from typing import Any

from course_lib.arguments import as_list
from course_lib.data.reading.id_files import surely_ids
from course_lib.data.reading.text import Text
from course_lib.data.sides import sides_are_swapped, unknown_share
from course_lib.data.split import Pair, group_references
from course_lib.errors import CourseError
from course_lib.models.saved import TextModel
from course_lib.progress import note
from course_lib.storage.training_text import TrainedOn


def clean_examples(model: TextModel, examples: Sequence[Any]) -> list[Any]:
    """Return `examples` as a file of them would be read, or refuse what is no text to score."""
    rows = [examples] if isinstance(examples, os.PathLike) else as_list(examples)
    if rows and all(map(_is_file_name, rows)):
        raise CourseError(f"{rows[0]} is a file's name; give what read_lines or read_pairs gives.")
    rows = _clean_pairs(model, rows) if model.translates else _clean_lines(model, rows)
    if not rows:
        raise CourseError("There is no text to score.")
    if surely_ids(Text("", [row for row in rows if any(map(str.strip, as_list(row)))])):
        raise CourseError(
            "These look like ids, which mean nothing without their vocabulary; give it with "
            "--vocab, or decode them."
        )
    first_codec = model.codecs["source" if model.translates else "text"]
    unknown = unknown_share(first_codec, [as_list(row)[0] for row in rows])
    if unknown > 0.2:
        note(f"Warning: the model does not know {unknown:.0%} of the tokens that it is to read.")
    return rows


def count_overlap(model: TextModel, rows: Sequence[Any], name: str) -> dict[str, int]:
    """Warn if the model trained on any of `rows`, and then return their number as `overlap`."""
    trained_on = TrainedOn.load(model.folder, model.training)
    if "start_sha256" in model.training and not trained_on.complete:
        note(
            f"Warning: {name} was fine-tuned from a model whose training text is not on record "
            "here, so it may have seen this text."
        )
    count = int(trained_on.seen(rows).sum())
    if not count:
        return {}
    note(
        f"Warning: {name} trained on {count:,} of these {len(rows):,} "
        f"{'sources' if model.translates else 'lines'}, which flatters its score."
    )
    return {"overlap": count}


def _is_file_name(row: object) -> bool:
    if isinstance(row, str):
        # Path.is_file would raise an error on a long line.
        return os.path.isfile(row) or (row.endswith(".txt") and " " not in row)  # noqa: PTH113
    return isinstance(row, os.PathLike)


def _clean_lines(model: TextModel, rows: list[Any]) -> list[str]:
    """The lines without their ends. Blank ones between them stay if training had such lines."""
    if not all(isinstance(row, str) for row in rows):
        raise CourseError("A language model is scored on lines of text, not on pairs or tokens.")
    text = "".join(row if row.endswith("\n") else f"{row}\n" for row in rows)
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if filled and model.codecs["text"].tokeniser.exact:
        return lines[filled[0] : filled[-1] + 1]
    return [lines[number] for number in filled]


def _clean_pairs(model: TextModel, rows: list[Any]) -> list[Pair]:
    """The pairs that have two sides, with the side that the model reads first."""
    if not all(isinstance(text, str) for row in rows for text in as_list(row)):
        raise CourseError("Each side of a pair is one string, not a list of tokens or references.")
    pairs = []
    for source, targets in group_references(rows).items():
        pairs += [(source.strip(), target.strip()) for target in targets]
    pairs = [pair for pair in pairs if all(pair)]
    if sides_are_swapped([model.codecs["source"], model.codecs["target"]], pairs):
        note("The model reads the second side of these pairs, so they are scored in reverse.")
        return [(second, first) for first, second in pairs]
    return pairs
