"""Translate the lines of standard input."""

import argparse
import io
import sys
from collections.abc import Iterator
from typing import cast

from course_lib.errors import CourseError
from course_lib.limits import MAX_BEAM
from course_lib.progress import name_unknown, note
from course_tools.cli.flags import add_model, add_search, model_folder, whole

_MOST_BYTES = 2**24  # read at once


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--encoding", help="of the input (default: UTF-8)")
    about = "print N rows of line number, score and translation for each line"
    parser.add_argument("--n-best", type=whole(1, MAX_BEAM), metavar="N", help=about)
    add_search(parser)


def run(args: argparse.Namespace) -> None:
    from course_lib.data.reading.textfile import decode_lines
    from course_lib.models.options import check_search
    from course_lib.storage.folder import read_settings

    if args.n_best and args.n_best > args.beam:
        raise CourseError(f"--n-best {args.n_best} needs --beam {args.n_best} or more.")
    folder = model_folder(args)
    check_search(read_settings(folder)["text"], args.beam, args.alpha, args.max_length)

    from course_lib.models import Decoder, TextModel

    model = TextModel.load(folder, last=args.last)
    decoder = Decoder(model, beam=args.beam, alpha=args.alpha, max_length=args.max_length)
    if sys.stdin.isatty():
        note("Type a sentence and press Enter; Ctrl-C ends.")
    unknown, done = model.codecs["source"].unknown, 0
    for raw in _waiting_lines():
        # Blank lines stand for those that are done, so that an error names the right line.
        lines = decode_lines(b"\n" * done + raw, "The input", args.encoding)[done:]
        name_unknown(token for line in lines for token in unknown(decoder.clean(line)))
        for candidates in decoder.n_best(lines, first_line=done + 1):
            done += 1
            if args.n_best:
                for text, score in candidates[: args.n_best]:
                    print(f"{done}\t{score:.4f}\t{text}")
            else:
                print(candidates[0].text if candidates else "")
        sys.stdout.flush()


def _waiting_lines() -> Iterator[bytes]:
    """Yield all the whole lines that have arrived: one as it is typed, or thousands of a file."""
    stream, pending = cast(io.BufferedReader, sys.stdin.buffer), b""
    while arrived := stream.read1(_MOST_BYTES):
        pending += arrived
        if b"\0" in pending:  # UTF-16, in which the byte of a line's end is in other characters too
            pending += stream.read()
            break
        lines, end, pending = pending.rpartition(b"\n")
        if end:
            yield lines + end
    if pending:
        yield pending
