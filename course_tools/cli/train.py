"""Train a model. Run the same command again to resume."""

import argparse
import os

from course_lib.errors import CourseError
from course_lib.files import as_path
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
    from course_lib.planning.preparation import require_agreement
    from course_lib.storage.folder import require_model_folder

    if args.device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # or TensorFlow would still compute there
    require_model_folder(as_path(args.out))
    recipe, corpus = recipe_and_corpus(args)
    require_agreement(corpus, recipe)  # `train` checks too, but only once TensorFlow has loaded
    if too_small := corpus.too_small():
        raise CourseError(too_small)

    from course_lib.training import train

    train(recipe, corpus, args.out, steps=args.steps, seed=args.seed, device=args.device)
    note(f"The best model is in {args.out}.")
