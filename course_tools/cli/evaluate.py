"""Score a model on its test set, or on the files given."""

import argparse
import json
from typing import Any

from course_lib.errors import CourseError
from course_tools.cli import flags


def add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_model(parser)
    add = parser.add_argument
    add("--against", metavar="MODEL", help="a second translator, to compare by a paired bootstrap")
    about = "also score a language model with a neural cache, which adapts to the test text"
    add("--cache", action="store_true", help=about)
    add("--json", action="store_true", help="print JSON")
    flags.add_search(parser)
    flags.add_data(parser)
    flags.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from course_lib.data.reading.options import READING
    from course_lib.models import TextModel
    from course_lib.storage.folder import find_model
    from course_lib.training import evaluate
    from course_lib.training.scoring import test_sets

    options = flags.file_options(args, READING)
    folder = find_model(args.model)
    model = TextModel.load(folder, last=args.last)
    other = None
    if args.against:
        other_folder = find_model(args.against)
        other = TextModel.load(other_folder)
        if not (args.data or test_sets.unseen_by_both(model, other, other_folder)):
            raise CourseError(
                "The two models were trained on different data, so one may have seen the other's "
                "test set; give test files with --data."
            )
    if args.data:
        examples = test_sets.read_test_files(model, args.data, **options)
    else:
        examples = test_sets.saved_test_set(model, folder)
    search = {"beam": args.beam, "alpha": args.alpha, "max_length": args.max_length}
    scores = evaluate(model, examples, against=other, cache=args.cache, **search)
    if args.json:
        print(json.dumps(scores))
        return
    other_scores = scores.pop("against", None)
    _print_scores(scores)
    if other_scores:
        print(f"\n{'against':11} {args.against}")
        _print_scores(other_scores)


def _print_scores(scores: dict[str, Any]) -> None:
    """Print a line for each score, with its margin and its p-value if it has them."""
    for name, value in scores.items():
        if name.endswith(("_margin", "_p")):
            continue
        digits = 3 if name == "bits_per_byte" else 2
        text = f"{value:.{digits}f}" if isinstance(value, float) else str(value)
        margin, p_value = scores.get(f"{name}_margin"), scores.get(f"{name}_p")
        if margin is not None:
            text += f" ± {margin:.2f}"
        if p_value is not None:
            text += f" (p = {p_value:.3f} that chance alone gives such a gap)"
        print(f"{name:11} {text}")
