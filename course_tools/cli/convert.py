"""Convert an IDX file, plain or gzipped, to .npy."""

import argparse


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("idx", metavar="IDX")
    add("out", metavar="OUT.npy")
    add("--dtype", metavar="T", help="such as float32 (default: the file's own)")
    add("--scale", action="store_true", help="divide by the type's largest value: 255 for bytes")


def run(args: argparse.Namespace) -> None:
    from course_lib.data import convert_idx

    convert_idx(args.idx, args.out, dtype=args.dtype, scale=args.scale)
