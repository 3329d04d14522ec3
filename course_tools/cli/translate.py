"""Translate the lines of standard input."""

import argparse
import sys
from collections.abc import Iterable

from course_lib.errors import CourseError
from course_lib.limits import MAX_BEAM
from course_lib.progress import name_unknown, note
from course_tools.cli.flags import add_model, add_search, whole


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--encoding", help="of the input (default: UTF-8)")
    about = "print N rows of line number, score and translation for each line"
    parser.add_argument("--n-best", type=whole(1, MAX_BEAM), metavar="N", help=about)
    add_search(parser)


def run(args: argparse.Namespace) -> None:
    from course_lib.data.reading.textfile import decode_lines
    from course_lib.models import Decoder, TextModel
    from course_lib.storage.folder import find_model

    if args.n_best and args.n_best > args.beam:
        raise CourseError(f"--n-best {args.n_best} needs --beam {args.n_best} or more.")
    model = TextModel.load(find_model(args.model), last=args.last)
    decoder = Decoder(model, beam=args.beam, alpha=args.alpha, max_length=args.max_length)
    number = 0
    for raw in _input_chunks():
        lines = decode_lines(raw, "The input", args.encoding)
        name_unknown(token for line in lines for token in model.codecs["source"].unknown(line))
        if args.n_best:
            for candidates in decoder.n_best(lines):
                number += 1
                for text, score in candidates[: args.n_best]:
                    print(f"{number}\t{score:.4f}\t{text}", flush=True)
        else:
            for translation in decoder.translate(lines):
                print(translation, flush=True)


def _input_chunks() -> Iterable[bytes]:
    """Standard input: line by line as someone types, or else all at once, to fill the batches."""
    if sys.stdin.isatty():
        note("Type a sentence and press Enter; Ctrl-C ends.")
        return sys.stdin.buffer
    return [sys.stdin.buffer.read()]
