"""Copy missing lessons to FOLDER (default: workspace) and open them in JupyterLab."""

import argparse

from course_lib.files import LANGUAGES


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.usage = "course lab [FOLDER] [--language en|zh] [Jupyter's flags]"
    parser.allow_abbrev = False  # Jupyter's flags must reach it whole
    parser.add_argument("--language", choices=LANGUAGES, help="the folder remembers it")


def run(args: argparse.Namespace) -> int:
    from course_tools.lab import open_lab

    # Only a first word can be the folder: in `--port 9000`, 9000 belongs to Jupyter.
    if args.words and not args.words[0].startswith("-"):
        return open_lab(args.words[0], args.words[1:], args.language)
    return open_lab("workspace", args.words, args.language)
