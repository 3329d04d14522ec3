"""Score a model on its test set, or on the files given."""

import argparse
import json
from collections.abc import Iterator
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

    options, other = flags.file_options(args, READING), None
    model = TextModel.load(folder := find_model(args.model), last=args.last)
    if args.against:
        other = TextModel.load(other_folder := find_model(args.against))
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
    print(json.dumps(scores) if args.json else "\n".join(_score_lines(scores, args.against)))


def _score_lines(scores: dict[str, Any], other: str | None) -> Iterator[str]:
    for name, value in scores.items():
        if name == "against":
            yield from ["", f"{name:11} {other}", *_score_lines(value, None)]
        elif not name.endswith(("_margin", "_p")):
            digits = 3 if name == "bits_per_byte" else 2
            text = f"{value:.{digits}f}" if isinstance(value, float) else str(value)
            if (margin := scores.get(f"{name}_margin")) is not None:
                text += f" ± {margin:.2f}"
            if (p := scores.get(f"{name}_p")) is not None:
                text += f" (p = {p:.3f} that chance alone gives such a gap)"
            yield f"{name:11} {text}"
