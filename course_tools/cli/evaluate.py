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
    add("--vocab", nargs="+", metavar="FILE", help="the vocabulary of each id file in --data")
    flags.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from course_lib.data.reading.options import READING
    from course_lib.models.options import check_evaluation
    from course_lib.storage.folder import find_model, read_settings
    from course_tools.scoring_text import read_test_files, saved_test_set, unseen_by_both

    options = flags.file_options(args, [*READING, "vocab"])
    folder = flags.model_folder(args)
    sides = read_settings(folder)["text"]
    check_evaluation(sides, args.beam, args.alpha, args.max_length, bool(args.against), args.cache)
    other_folder = find_model(args.against) if args.against else None
    if other_folder and not (args.data or unseen_by_both(folder, other_folder)):
        raise CourseError(
            "The two models were trained on different data, so one may have seen the other's "
            "test set; give test files with --data."
        )
    examples = (
        read_test_files(folder, args.data, **options) if args.data else saved_test_set(folder)
    )

    from course_lib.models import TextModel
    from course_lib.training import evaluate

    model = TextModel.load(folder, last=args.last)
    other = TextModel.load(other_folder) if other_folder else None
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
        print()
        for name in ("bleu", "chrf"):
            lead = scores[name] - other_scores[name]
            leader = args.model if lead > 0 else args.against
            verdict = f"{leader} leads in {name} by {abs(lead):.2f}" if lead else f"a tie in {name}"
            p_value = other_scores[f"{name}_p"]
            print(f"{verdict} (p = {p_value:.3f} that chance alone gives such a gap)")


def _print_scores(scores: dict[str, Any]) -> None:
    """Print a line for each score, with its margin if it has one."""
    for name, value in scores.items():
        if name.endswith(("_margin", "_p")):
            continue
        digits = 3 if name == "bits_per_byte" else 2
        text = f"{value:.{digits}f}" if isinstance(value, float) else str(value)
        if (margin := scores.get(f"{name}_margin")) is not None:
            text += f" ± {margin:.2f}"
        print(f"{name:11} {text}")
