"""An epoch of sentence batches at batch 64, beside the usual ways to get them.

    python -m benchmarks.batching [--device gpu] [--sentences N] [--batch-size N]

On the CPU the sentences are PTB's, and the peer is tf.data's `bucket_by_sequence_length`. On a GPU
the peers are NumPy with one copy to the device, and PyTorch's `DataLoader`. That needs only a
clone, CuPy and PyTorch: the sentences are then random, with about PTB's lengths, as they also are
with `--sentences`. It fails unless padding is at most 1% and ours is twice as fast as every peer.
"""

import argparse
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from course_lib.batching import SentenceBatches, open_device
from course_lib.batching.device import Batch

ROUNDS = 9
Epoch = Callable[[], Iterable[Batch]]


def ptb_sentences() -> list[list[int]]:
    from course_lib.data import Codec, Tokeniser, load_ptb

    lines = load_ptb().train
    codec = Codec.build(Tokeniser("space"), lines, specials=["<eos>"])
    return [codec.encode(line) for line in lines]


def random_sentences(count: int) -> list[list[int]]:
    random = np.random.default_rng(0)
    lengths = random.gamma(4.7, 4.7, count).clip(2, 83).astype(int)
    return [random.integers(10_000, size=int(length)).tolist() for length in lengths]


def epochs_of(batches: SentenceBatches) -> Epoch:
    endless = batches.training()
    return lambda: islice(endless, len(batches))


def tf_data(sentences: list[list[int]], batch_size: int) -> Epoch:
    """17 buckets over cached sentences, shuffled in each epoch as ours are. It builds no mask."""
    from course_lib.backend import tf

    dataset = tf.data.Dataset.from_tensor_slices(tf.ragged.constant(sentences)).map(tf.identity)
    boundaries = list(range(4, 65, 4))
    dataset = dataset.cache().shuffle(len(sentences))
    sizes = [batch_size] * (len(boundaries) + 1)
    dataset = dataset.bucket_by_sequence_length(lambda ids: tf.shape(ids)[0], boundaries, sizes)
    return lambda: ((ids,) for ids in dataset)


def numpy_and_a_copy(sentences: list[list[int]], batch_size: int, device: str) -> Epoch:
    """Our own batcher on the CPU, with the ids and the mask crossing together."""
    on_cpu = epochs_of(SentenceBatches(sentences, batch_size=batch_size, seed=0))
    gpu = open_device(device)

    def epoch() -> Iterator[Batch]:
        with gpu.selected():
            for ids, mask in on_cpu():
                both = gpu.xp.asarray(np.array([ids, mask.view(np.int32)]))
                yield both[0], both[1].view(np.float32)

    return epoch


def data_loader(sentences: list[list[int]], batch_size: int, workers: int) -> Epoch:
    """Padding only: its batches' rows are sorted once and not shuffled, and it builds no mask."""
    import torch

    order = np.argsort([len(sentence) for sentence in sentences]).tolist()
    loader = torch.utils.data.DataLoader(
        [torch.tensor(sentence, dtype=torch.int32) for sentence in sentences],
        batch_sampler=[order[n : n + batch_size] for n in range(0, len(order), batch_size)],
        collate_fn=lambda rows: torch.nn.utils.rnn.pad_sequence(rows, batch_first=True),
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=True,
    )
    return lambda: ((ids.cuda(non_blocking=True),) for ids in loader)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--sentences", type=int)
    parser.add_argument("--batch-size", type=int, default=64)
    args = parser.parse_args()
    device, size = open_device(args.device), args.batch_size
    if device.name == "cpu" and not args.sentences:
        sentences = ptb_sentences()
    else:
        sentences = random_sentences(args.sentences or 42_068)

    options = {"batch_size": size, "seed": 0, "device": device.name}
    ours = SentenceBatches(sentences, **options)
    epochs = {
        "ours": epochs_of(ours),
        "ours, two buffers": epochs_of(SentenceBatches(sentences, reuse_buffers=True, **options)),
    }
    if device.name == "cpu":
        peers = {"tf.data": tf_data(sentences, size)}
    else:
        peers = {"NumPy and a copy": numpy_and_a_copy(sentences, size, device.name)}
        peers |= {f"DataLoader, {n} workers": data_loader(sentences, size, n) for n in (0, 4)}
    epochs |= peers

    padding, seconds = {}, {name: np.zeros(ROUNDS) for name in epochs}
    for name, epoch in epochs.items():  # this also fills the caches and compiles the kernels
        positions = sum(np.prod(batch[0].shape) for batch in epoch())
        padding[name] = 1 - sum(map(len, sentences)) / positions
    for turn in range(ROUNDS):
        for name, epoch in epochs.items():
            start = time.perf_counter()
            for _ in epoch():
                pass
            device.synchronise()
            seconds[name][turn] = time.perf_counter() - start
    for name, times in seconds.items():
        ratios = times / seconds["ours"]
        print(
            f"{name:22} padding {padding[name]:6.2%} {len(ours) / np.median(times):9,.0f} batches/s"
            f"   {np.median(ratios):6.1f} times our time ({ratios.min():.1f} to {ratios.max():.1f})"
        )

    tracemalloc.start()
    for _ in epochs["ours"]():
        pass
    print(f"An epoch of ours takes {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB on the host.")
    lead = min(np.median(seconds[name] / seconds["ours"]) for name in peers)
    return int(padding["ours"] > 0.01 or lead < 2)


if __name__ == "__main__":
    sys.exit(main())
