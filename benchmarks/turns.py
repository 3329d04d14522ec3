"""Several toolkits' training steps, timed in turns."""

import os
import time
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from spread import ratio, spread

Side = tuple[list[str], dict[str, str]]  # a command, and what it adds to the environment


def compare_steps(sides: dict[str, Side], rounds: int) -> None:
    """All sides stay loaded and take turns, so that a slow minute falls on each of them alike.

    A side prints its tokens a second whenever it reads a line. One of them is called "course".
    """

    def burst(process: Any) -> float:
        time.sleep(0.2)  # the last side's threads may still be spinning
        print(file=process.stdin, flush=True)
        return float(process.stdout.readline())

    shared = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}  # for the peers
    with ExitStack() as stack:
        processes = [
            stack.enter_context(
                Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=shared | env)
            )
            for command, env in sides.values()
        ]
        table = [[burst(process) for process in processes] for _ in range(1 + rounds)][1:]
    rates = dict(zip(sides, zip(*table, strict=True), strict=True))
    for name, values in rates.items():
        against = "" if name == "course" else f"; our ratio {ratio(rates['course'], values)}"
        print(f"{name:18} {spread(values)} tokens/s{against}")
