"""Write copies of the notebooks for a class, with no solutions. No file is replaced."""

import argparse
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.files import LANGUAGES
from course_lib.progress import note


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--only", nargs="+", default=(), metavar="N", help="such as 00 01 A1 (default: all)")
    add("--language", choices=LANGUAGES, help="default: the folder's, or en")
    add("--own", type=Path, metavar="FOLDER", help="your own exercises and notebooks")
    add("--colab", metavar="REPO_URL", help="for Colab or Kaggle: install the course from here")
    add("--ref", metavar="BRANCH", help="with --colab: the branch or tag to install")


def run(args: argparse.Namespace) -> None:
    from course_tools.handout import hand_out

    if args.ref and not args.colab:
        raise CourseError("--ref applies only with --colab.")
    written = hand_out(
        args.folder,
        args.only,
        language=args.language,
        own=args.own,
        repository=args.colab,
        ref=args.ref,
    )
    for name, is_new in written.items():
        print(
            name if is_new else f"{name} is there already, and is kept. Delete it for a new copy."
        )
    note(f"Wrote {sum(written.values())} of {len(written)} notebooks in {args.folder}.")
