"""Train a model. Run the same command again to resume."""

import argparse
import os

from course_lib.progress import note
from course_tools.cli.flags import add_data, whole
from course_tools.cli.run_flags import MODELS, add_run_flags, recipe_and_corpus


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=MODELS)
    add("--out", required=True, metavar="FOLDER", help="where the model is saved")
    about = "auto trains on a GPU if any, with batches gathered on the CPU; gpu gathers them there"
    add("--device", choices=["auto", "cpu", "gpu"], default="auto", help=about)
    add("--seed", type=whole(0), default=0, help="fixes all chance")
    add_data(parser)
    add_run_flags(parser)


def run(args: argparse.Namespace) -> None:
    if args.device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # or TensorFlow would still compute there
    recipe, corpus = recipe_and_corpus(args)

    from course_lib.training import train

    train(recipe, corpus, args.out, steps=args.steps, seed=args.seed, device=args.device)
    note(f"The best model is in {args.out}.")
