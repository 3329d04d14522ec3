"""Finished or stopped runs side by side. It reads their folders, and builds no network."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.planning.settings import flat_settings
from course_lib.storage import folder as storage
from course_lib.storage.history import History, read_history

_FIGURES = [  # the key, label and format of each row below the settings
    ("parameters", "parameters", ","),
    ("steps", "steps done", ","),
    ("seconds", "seconds of training", ",.0f"),
    ("best_step", "best step", ","),
    ("perplexity", "validation perplexity", ".2f"),
    ("chrf", "validation chrF", ".1f"),
]


@dataclass(frozen=True)
class Comparison:
    """Print it, or take `as_json()`. `plots.learning_curves` draws its `histories`."""

    runs: list[dict[str, Any]]
    histories: dict[str, History]
    warnings: list[str]

    def as_json(self) -> str:
        return json.dumps(self.runs)

    def __repr__(self) -> str:
        table = [["", *(run["run"] for run in self.runs)]]
        for name in self.runs[0]["settings"]:
            table.append([name, *(_setting(name, run["settings"][name]) for run in self.runs)])
        for key, label, form in _FIGURES:
            cells = ["-" if run[key] is None else format(run[key], form) for run in self.runs]
            if key != "chrf" or set(cells) != {"-"}:  # a language model has none
                table.append([label, *cells])

        label_width, *widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = []
        for label, *cells in table:
            padded = [cell.rjust(width) for cell, width in zip(cells, widths, strict=True)]
            lines.append("   ".join([label.ljust(label_width), *padded]))
        lines += [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join(lines)


def compare(*runs: PathLike) -> Comparison:
    """The settings in which the runs differ, and each one's size, time and validation score."""
    if not runs:
        raise CourseError("There are no runs to compare; give their folders.")
    rows, settings, histories = [], [], {}
    for name in dict.fromkeys(map(str, runs)):  # each run once, in order
        folder = storage.find_model(name)
        with storage.blaming_settings(folder):
            settings.append(flat_settings(storage.read_settings(folder)))
        history = read_history(folder)
        if history.losses:
            histories[name] = history
        rows.append({"run": name, **_figures(folder, history)})

    differing = []
    for name in dict.fromkeys(name for flat in settings for name in flat):
        if any(flat.get(name) != settings[0].get(name) for flat in settings):
            differing.append(name)
    for row, flat in zip(rows, settings, strict=True):
        row["settings"] = {name: flat.get(name) for name in differing}

    warnings = []
    if {"data_sha256", "text vocabulary", "target vocabulary"}.intersection(differing):
        warnings.append(
            "The runs differ in their data or vocabulary, so their perplexities do not compare."
        )
    if without_curve := [row["run"] for row in rows if row["run"] not in histories]:
        warnings.append(f"No learning curve is saved for {', '.join(without_curve)}.")
    return Comparison(rows, histories, warnings)


def _figures(folder: Path, history: History) -> dict[str, Any]:
    """A run's size, time and kept weights' scores. What the folder does not record is None."""
    has_weights = (folder / storage.WEIGHTS).exists()
    timed = [seconds for seconds in history.seconds if seconds is not None]
    return {
        "parameters": storage.weights_header(folder).size if has_weights else None,
        "steps": len(history.losses) or None,
        "seconds": sum(timed) if timed and len(timed) == len(history.losses) else None,
        "best_step": history.best_step,
        "perplexity": None if history.best_step is None else history.best,
        "chrf": history.best_chrf,
        "curve": {key: getattr(history, key) for key in ("losses", "validated_at", "perplexities")},
    }


def _setting(name: str, value: object) -> str:
    """A setting's value, as the table shows it."""
    if value is None:
        return "-"
    if name.endswith(("sha256", " vocabulary")):  # a hash
        return str(value)[:8]
    if isinstance(value, float):
        return f"{value:g}"
    return repr(value).strip("'")  # repr disarms terminal codes
