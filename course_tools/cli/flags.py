"""Flags that several commands share, and the types of their values."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from course_lib.errors import CourseError
from course_lib.limits import MAX_BEAM

_LARGEST = 2**31 - 1  # TensorFlow's whole numbers end here


def add_model(parser: argparse.ArgumentParser) -> None:
    about = "a folder from course train, or a shipped model: lm, seq2seq, attention or transformer"
    parser.add_argument("model", metavar="MODEL", help=about)
    about = "use a run's latest weights, and not those with the best validation score"
    parser.add_argument("--last", action="store_true", help=about)


def model_folder(args: argparse.Namespace) -> Path:
    """The folder that the flags of `add_model` name."""
    from course_lib.storage.folder import find_model, require_checkpoint

    folder = find_model(args.model)
    if args.last:
        require_checkpoint(folder)
    return folder


def add_search(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--beam",
        type=whole(1, MAX_BEAM),
        default=1,
        metavar="K",
        help="default: 1, which is greedy",
    )
    add("--alpha", type=float, help="divide scores by length ** ALPHA (default: the model's)")
    about = "ids in a translation (default: 3 times the source's, and at least 100)"
    add("--max-length", type=whole(1), metavar="N", help=about)


def add_data(parser: argparse.ArgumentParser) -> None:
    about = "your own text files, or their folder; for pairs, one table or two aligned files"
    parser.add_argument("--data", nargs="+", metavar="FILE", help=about)


def add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading your files").add_argument
    add("--encoding", help="default: UTF-8; for two files that differ, as in utf-8,gbk")
    add("--separator", help="tab, comma, semicolon or any sign (default: from the text)")
    add("--header", type=_yes_or_no, metavar="yes|no", help="whether the first row names columns")
    add("--columns", metavar="A,B", help="names, or from 1")
    add("--keep-quotes", action="store_true", help="quotes around whole cells are text")
    add("--reverse", action="store_true", help="swap the source and the target")


def file_options(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return the values of those flags in `names` that are set. Without --data, refuse them."""
    from course_lib.data.reading.options import parse_options

    given = {name: getattr(args, name) for name in names if getattr(args, name)}
    if given and not args.data:
        raise CourseError(f"--{min(given).replace('_', '-')} applies only to the files in --data.")
    return parse_options(**given)


def whole(least: int, most: int = _LARGEST) -> Callable[[str], int]:
    """The type of a flag whose value is a whole number from `least` to `most`."""

    def parse(text: str) -> int:
        number = int(text) if text.isdecimal() else -1
        if least <= number <= most:
            return number
        if number < least and most == _LARGEST:
            raise argparse.ArgumentTypeError(f"needs a whole number from {least} up")
        raise argparse.ArgumentTypeError(f"needs a whole number from {least} to {most}")

    return parse


def positive(text: str) -> float:
    """The type of a flag whose value is a number above 0."""
    try:
        if 0 < float(text) <= 1e30:  # float32 ends soon after
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("needs a number above 0, and up to 1e+30")


def _yes_or_no(text: str) -> str:
    if text not in ("yes", "no"):
        raise argparse.ArgumentTypeError("needs yes or no")
    return text
