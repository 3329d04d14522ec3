"""Set runs side by side: the settings that differ, size, time and validation score."""

import argparse
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.progress import note


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="folders from course train, or shipped models")
    add("--json", action="store_true", help="print JSON: a list with one item for each run")
    add("--plot", type=Path, metavar="PNG", help="draw the learning curves in this file")


def run(args: argparse.Namespace) -> None:
    from course_lib.planning import compare

    comparison = compare(*args.runs)
    if args.json:
        print(comparison.as_json())
        for warning in comparison.warnings:
            note(f"Warning: {warning}")
    else:
        print(comparison)
    if args.plot:
        from course_lib.classroom import plots

        if args.plot.suffix.lower() != ".png" or not args.plot.parent.is_dir():
            raise CourseError(f"--plot needs a .png file in a folder that exists, not {args.plot}.")
        if not comparison.histories:
            raise CourseError("None of these runs has a learning curve to plot.")
        plots.use_style()
        plots.learning_curves(comparison.histories, args.plot)
        note(f"The learning curves are in {args.plot}.")
