"""Time each command and each main Python call as a whole, start-up included.

    python benchmarks/waits.py [--only train Decoder] [--checkout FOLDER]

Each runs in a new process: on a tiny input, on a large one, and on ten times that. The inputs are
made up here, and training is a few steps. Run `course fetch` first.
"""

import argparse
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SECONDS = 230  # for everything. Whatever is left then is shown as "out of time".
COURSE = "import sys; from course_lib.cli import main; sys.exit(main())"
LESSON = "01_rnn_by_hand.ipynb"


class Case(NamedTuple):
    """A command or a program. `{n}` is its size, and `{n}.txt` and the like are its inputs."""

    text: str
    unit: str = ""
    sizes: tuple[int, ...] = (1,)
    status: int = 0  # with which it should exit


CORPUS = 500, 10_000, 100_000
COMMANDS = {
    "help": Case("--help"),
    "mistake": Case("translate absent", status=1),
    "links": Case("links https://github.com/school/course --ref main"),
    "fetch": Case("fetch"),
    "compare": Case("compare attention transformer"),
    "handout": Case("handout week"),
    "lab": Case("lab copies --version"),  # it makes the copies, and Jupyter ends at once
    "update": Case("update --workspace workspace"),
    "reset": Case("reset 01 --workspace workspace"),
    "doctor": Case("doctor"),
    "convert": Case("convert {n}.idx out.npy --scale", "images", (1, 10_000, 100_000)),
    "grade": Case("grade {n}.class --out grades{n}.csv", "students", (1, 3, 30)),
    "inspect": Case("inspect {n}.tsv", "pairs", CORPUS),
    "train": Case("train attention --data {n}.tsv --steps 3 --width 32 --out {n}", "pairs", CORPUS),
    "evaluate": Case("evaluate lm --data {n}.txt", "lines", (1, 300, 3000)),
    "translate": Case("translate transformer --max-length 20", "lines", (1, 100, 1000)),
    "generate": Case("generate lm the --length {n}", "tokens", (1, 30, 300)),
}
LINES = "from course_lib.data import read_lines; lines = read_lines('{n}.txt')\n"
CALLS = {
    "load_ptb": Case("from course_lib.data import load_ptb; load_ptb()"),
    "load_tatoeba": Case("from course_lib.data import load_tatoeba; load_tatoeba()"),
    "convert_mnist": Case("from course_lib.data import convert_mnist; convert_mnist('mnist')"),
    "Corpus": Case(
        "from course_lib.data import Corpus; Corpus.from_files('{n}.tsv')", "pairs", CORPUS
    ),
    "Codec": Case(
        LINES + "from course_lib.data import Codec, Tokeniser\n"
        "Codec.build(Tokeniser(), lines).stream(lines)",
        "lines",
        CORPUS,
    ),
    "SentenceBatches": Case(
        "from course_lib.batching import SentenceBatches\n"
        "sentences = [[1] * (1 + row % 40) for row in range({n})]\n"
        "for batch in SentenceBatches(sentences, batch_size=64).validation(): pass",
        "sentences",
        (1, 50_000, 500_000),
    ),
    "StreamWindows": Case(
        "from course_lib.batching import StreamWindows\n"
        "for batch in StreamWindows([1] * {n}, batch_size=20, window=35).validation(): pass",
        "ids",
        (1000, 1_000_000, 10_000_000),
    ),
    "score_translations": Case(
        LINES + "from course_lib.training import score_translations\n"
        "score_translations(lines[::-1], [[line] for line in lines])",
        "lines",
        (1, 500, 5000),
    ),
    "Decoder": Case(
        LINES + "from course_lib.models import Decoder, TextModel\n"
        "Decoder(TextModel.shipped('attention'), beam=5, max_length=20).translate(lines)",
        "lines",
        (1, 30, 300),
    ),
}


def made_up_text(words: list[str], count: int, space: str) -> list[str]:
    """Lines of 3 to 15 words, which follow Zipf's law."""
    chance = random.Random(len(words))
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    lengths = [chance.randint(3, 15) for _ in range(count)]
    return [space.join(chance.choices(words, cum_weights=weights, k=k)) for k in lengths]


def make_inputs(folder: Path, case: Case, size: int) -> None:
    """Write the files that the case names, and `{n}.txt` for any that reads lines."""
    if case.unit in ("lines", "pairs"):
        tokens = (ROOT / "data/models/lm/text.vocab").read_text("utf-8").split()
        english = made_up_text([token for token in tokens if token.isalpha()], size, " ")
        chinese = made_up_text([chr(0x4E00 + n) for n in range(3000)], size, "")
        (folder / f"{size}.txt").write_text("\n".join(english), "utf-8")
        pairs = map("\t".join, zip(english, chinese, strict=True))
        (folder / f"{size}.tsv").write_text("\n".join(pairs), "utf-8")
    elif case.unit == "images":
        header = struct.pack(">4B3I", 0, 0, 8, 3, size, 28, 28)
        (folder / f"{size}.idx").write_bytes(header + os.urandom(size * 28 * 28))
    elif case.unit == "students":
        for student in range(size):
            own = folder / f"{size}.class" / f"Student_{student}_assignsubmission_file"
            own.mkdir(parents=True)
            shutil.copy(folder / "workspace" / LESSON, own)


def wait_for(arguments: list[str], folder: Path, deadline: float, stdin: bytes, status: int) -> str:
    """The seconds that Python takes with these arguments, or why there is no such number."""
    start = time.monotonic()
    try:
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            input=stdin,
            capture_output=True,
            timeout=deadline - start,
        )
    except subprocess.TimeoutExpired:
        return "out of time"
    if done.returncode != status:
        print(done.stderr.decode(errors="replace")[-500:], file=sys.stderr)
        return "failed"
    return f"{time.monotonic() - start:.2f} s"


def main() -> None:
    cases = COMMANDS | CALLS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    parser.add_argument("--checkout", type=Path, default=ROOT, help="time this one instead")
    args = parser.parse_args()
    os.environ["PYTHONPATH"] = str(args.checkout.resolve())
    os.environ.setdefault("COURSE_DATA", str(ROOT / "data"))
    deadline = time.monotonic() + SECONDS

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        wait_for(["-c", COURSE, "lab", "workspace", "--version"], folder, deadline, b"", 0)
        for name in args.only:
            case = cases[name]
            print(f"{name:19}", end="")
            for size in case.sizes:
                make_inputs(folder, case, size)
                text = case.text.format(n=size)
                arguments = ["-c", COURSE, *text.split()] if name in COMMANDS else ["-c", text]
                stdin = (folder / f"{size}.txt").read_bytes() if name == "translate" else b""
                amount = f"{size:,} {case.unit}" if case.unit else ""
                wait = wait_for(arguments, folder, deadline, stdin, case.status)
                print(f"{wait:>11} {amount:18}", end="", flush=True)
            print()


if __name__ == "__main__":
    main()
