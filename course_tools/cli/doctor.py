"""Check versions, memory, data, the font and the GPU."""

import argparse


def add_flags(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(args: argparse.Namespace) -> int:
    from course_tools.doctor import examine

    failed = False
    for subject, status, text in examine():
        print(f"{status:5} {subject:11} {text}", flush=True)
        if status == "FAIL":
            failed = True
    return 1 if failed else 0
