"""The course's plot style, and the two plots that several lessons share."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # "building the font cache"

import matplotlib.pyplot as plt  # noqa: E402
from matplotlib import font_manager, rcsetup  # noqa: E402

if TYPE_CHECKING:
    from course_lib.training import History

__all__ = ["heatmap", "learning_curves"]

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"]


def use_style() -> None:
    """Colour-safe colours, and a font for Chinese that does not depend on the system."""
    from pylopdf_fonts_zh_cn import sans_path

    font = str(sans_path())
    font_manager.fontManager.addfont(font)
    plt.rcParams.update(
        {
            "font.family": ["DejaVu Sans", font_manager.FontProperties(fname=font).get_name()],
            "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "figure.figsize": (7, 3.2),
            "figure.constrained_layout.use": True,
            "legend.frameon": False,
        }
    )


def heatmap(
    values: Any,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    xlabel: str,
    ylabel: str,
    title: str = "",
    scale: str | None = None,
    ax: Any = None,
) -> None:
    """Values from 0 (white) to 1 (dark blue). `scale` names a colour bar. Labels are plain text."""
    if ax is None:
        _, ax = plt.subplots(figsize=(3 + 0.4 * len(columns), 1.5 + 0.3 * len(rows)))
    image = ax.imshow(np.asarray(values), cmap="Blues", vmin=0, vmax=1, aspect="auto")
    slant: dict[str, Any] = {}
    if max(map(len, columns)) > 2:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(columns)), columns, parse_math=False, **slant)
    ax.set_yticks(range(len(rows)), rows, parse_math=False)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.set_title(title, parse_math=False)
    ax.spines[:].set_visible(True)
    if scale:
        ax.figure.colorbar(image, ax=ax, label=scale)


def learning_curves(histories: dict[str, "History"]) -> None:
    """Training loss as a running mean over 25 steps, beside validation perplexity."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.2), sharex=True)
    for (name, history), line in zip(histories.items(), ["-", "--", ":", "-."], strict=False):
        span = min(25, len(history.losses))
        means = np.convolve(history.losses, np.ones(span) / span, "valid")
        left.plot(span + np.arange(len(means)), means, line, label=name)
        right.plot(history.validated_at, history.perplexities, line, marker="o", label=name)
    left.set(xlabel="step", ylabel="training loss (nats per token)")
    right.set(xlabel="step", ylabel="validation perplexity")
    if len(histories) > 1:
        left.legend()
    plt.show()
