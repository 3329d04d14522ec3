"""Reading, batching and training at the size of the course's corpus, and at ten times that.

    python benchmarks/tenfold.py [--unit UNIT]

The larger corpus has ten copies of each pair, each copy marked on both sides so that it is no
duplicate. Time per pair may grow by half, and training must stay under 3 GB. Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from course_lib.batching import SentenceBatches
from course_lib.data import Corpus, fetch, read_pairs, write_lines
from course_lib.planning import preset
from course_lib.planning.corpus_ids import encode_corpus
from course_lib.planning.inspection import describe

STEPS = 300  # past the first validation and three checkpoints


def stages(path: Path, unit: str) -> dict[str, float]:
    recipe, marks = preset("attention"), [time.perf_counter()]
    corpus = Corpus.from_files(path, simplify=True, unit=unit)
    marks.append(time.perf_counter())
    encoded = encode_corpus(corpus, recipe)
    marks.append(time.perf_counter())
    describe(corpus, recipe, encoded, None)
    marks.append(time.perf_counter())
    batches = SentenceBatches(*encoded.train, batch_size=96, max_length=encoded.length, seed=0)
    for _ in islice(batches.training(), len(batches)):
        pass
    marks.append(time.perf_counter())
    names = ["read and split", "tokenise", "inspect", "batch an epoch"]
    return {name: marks[n + 1] - marks[n] for n, name in enumerate(names)}


def training_gigabytes(path: Path, unit: str) -> float:
    command = [sys.executable, "-m", "course_tools", "train", "attention", "--simplify"]
    command += ["--data", str(path), "--unit", unit]
    command += ["--steps", str(STEPS), "--out", f"{path}.model"]
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    return usage.ru_maxrss * 1024 / 1e9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unit", default="auto", help="as for course train")
    unit = parser.parse_args().unit
    pairs = read_pairs(*fetch("tatoeba"), reverse=True).examples
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{copies}.tsv" for copies in (1, 10)]
        for path in paths:
            copies = range(int(path.stem))
            write_lines(path, (f"{en} {n}\t{zh}{n}" for n in copies for en, zh in pairs))
        # First, since a child inherits our peak.
        memory = [training_gigabytes(path, unit) for path in paths]
        small, large = (stages(path, unit) for path in paths)
    print(f"{'pairs':22} {len(pairs):8,} {10 * len(pairs):8,}")
    for name in small:
        print(
            f"{name:22} {small[name]:6.2f} s {large[name]:6.2f} s  x{large[name] / small[name]:.1f}"
        )
    print(f"{'peak in training':22} {memory[0]:5.2f} GB {memory[1]:5.2f} GB")
    return int(memory[1] > 3 or any(large[name] > 15 * small[name] for name in small))


if __name__ == "__main__":
    sys.exit(main())
