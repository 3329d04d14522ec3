"""An epoch of PTB sentence batches at batch 64, against tf.data's bucket_by_sequence_length.

    python benchmarks/batching.py
    python benchmarks/batching.py --device gpu [--lines ptb.train.txt]

Padding must be 1% or less, and the epoch 20 times as fast as tf.data's. On a GPU only our batcher
is timed, so TensorFlow is not needed.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np

from course_lib.batching import SentenceBatches
from course_lib.data import Vocabulary, load_ptb, read_lines

BATCH_SIZE, ROUNDS = 64, 7


def tf_data(sentences: list[list[int]]) -> Any:
    """17 buckets over cached sentences, shuffled in each epoch as ours are. It builds no mask."""
    from course_lib.backend import tf

    dataset = tf.data.Dataset.from_tensor_slices(tf.ragged.constant(sentences)).map(tf.identity)
    boundaries = list(range(4, 65, 4))
    dataset = dataset.cache().shuffle(len(sentences))
    sizes = [BATCH_SIZE] * (len(boundaries) + 1)
    return dataset.bucket_by_sequence_length(lambda ids: tf.shape(ids)[0], boundaries, sizes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--lines", help="a tokenised text, where PTB cannot be fetched")
    args = parser.parse_args()
    lines = [line.split() for line in (read_lines(args.lines) if args.lines else load_ptb().train)]
    vocabulary = Vocabulary.build(lines)
    sentences = [vocabulary.encode(line) for line in lines]
    ours = SentenceBatches(sentences, batch_size=BATCH_SIZE, seed=0, device=args.device)
    endless = ours.training()
    epochs: dict[str, Callable[[], Iterable]] = {
        "ours": lambda: (ids for ids, _ in islice(endless, len(ours)))
    }
    if ours.device.name == "cpu":
        epochs["tf.data"] = tf_data(sentences).__iter__

    padding, seconds = {}, {name: list[float]() for name in epochs}
    for name, epoch in epochs.items():  # this also fills the cache and compiles the kernels
        padding[name] = 1 - sum(map(len, sentences)) / sum(np.prod(ids.shape) for ids in epoch())
    for _ in range(ROUNDS):
        for name, epoch in epochs.items():
            start = time.perf_counter()
            for _ in epoch():
                pass
            ours.device.synchronise()
            seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        print(
            f"{name:8} padding {padding[name]:.2%}   epoch {statistics.median(times):.4f} s "
            f"({min(times):.4f} to {max(times):.4f})"
        )
    if "tf.data" in seconds:
        ratios = np.divide(seconds["tf.data"], seconds["ours"])
        print(f"{np.median(ratios):.1f} times as fast ({ratios.min():.1f} to {ratios.max():.1f})")
        if np.median(ratios) < 20:
            return 1
    return int(padding["ours"] > 0.01)


if __name__ == "__main__":
    sys.exit(main())
