"""Show what training would make of your own text."""

import argparse

from course_tools.cli.run_flags import MODELS, add_run_flags, recipe_and_corpus


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "one table of pairs, two aligned files, or text files for lm and gpt"
    add("data", nargs="+", metavar="FILE", help=about)
    add("--model", choices=MODELS, default="attention", help="lm and gpt read plain text")
    add("--json", action="store_true", help="print JSON")
    add_run_flags(parser)


def run(args: argparse.Namespace) -> None:
    from course_lib.planning import inspect

    recipe, corpus = recipe_and_corpus(args)
    report = inspect(corpus, recipe, steps=args.steps)
    print(report.as_json() if args.json else report)
