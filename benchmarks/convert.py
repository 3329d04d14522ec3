"""Time and memory of converting MNIST's training images to float32.

    python benchmarks/convert.py

Conversion must take at most twice as long as unpacking the file and writing as many bytes, and
need no more than 10% more memory for a file ten times the size. Linux only.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from course_lib.data import convert_idx, fetch

ROUNDS = 7
PEAK = """
import sys
from course_lib.data import convert_idx
convert_idx(*sys.argv[1:], dtype="float32")
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def unpack_and_write(source: Path, out: Path) -> None:
    """The floor: no arithmetic, the same output size, and flushed to the disk as ours is."""
    with gzip.open(source) as packed, out.open("wb") as file:
        while chunk := packed.read(1 << 18):
            file.writelines([chunk] * 4)
        file.flush()
        os.fsync(file.fileno())


def seconds(work: Callable[[Path, Path], object], source: Path, out: Path) -> float:
    out.unlink(missing_ok=True)
    start = time.perf_counter()
    work(source, out)
    return time.perf_counter() - start


def peak_megabytes(source: Path, out: Path) -> float:
    out.unlink(missing_ok=True)
    result = subprocess.run(
        [sys.executable, "-c", PEAK, source, out], capture_output=True, check=True
    )
    return int(result.stdout) * 1024 / 1e6


def main() -> int:
    source = fetch("mnist")[0]
    with tempfile.TemporaryDirectory() as folder:
        out, tenfold = Path(folder) / "out.npy", Path(folder) / "tenfold.gz"
        works = (lambda *paths: convert_idx(*paths, dtype="float32")), unpack_and_write
        times = np.array([[seconds(work, source, out) for work in works] for _ in range(ROUNDS)])
        raw = gzip.decompress(source.read_bytes())
        header = raw[:4] + (600_000).to_bytes(4, "big") + raw[8:16]
        tenfold.write_bytes(gzip.compress(header) + gzip.compress(raw[16:], 1) * 10)
        small, large = (peak_megabytes(path, out) for path in (source, tenfold))
    ratios = times[:, 0] / times[:, 1]
    print("convert {:.3f} s, unpack and write {:.3f} s".format(*np.median(times, axis=0)))
    print(f"{np.median(ratios):.2f} times as long ({ratios.min():.2f} to {ratios.max():.2f})")
    print(f"peak memory {small:.1f} MB; at ten times the size {large:.1f} MB")
    return int(np.median(ratios) > 2 or large > 1.1 * small)


if __name__ == "__main__":
    sys.exit(main())
