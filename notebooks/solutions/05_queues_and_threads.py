"""Worked answers for lesson 05."""

import math


def queue_sizes(offered, wanted, capacity):
    size, sizes = 0, []
    for put, take in zip(offered, wanted, strict=True):
        size = min(size + put, capacity)
        size = max(size - take, 0)
        sizes.append(size)
    return sizes


def shut_down(coordinator, queue, threads):
    coordinator.request_stop()
    queue.close(cancel_pending_enqueues=True)  # a plain close lets a waiting enqueue go on waiting
    coordinator.join(threads)


def producers_needed(read, step, batch):
    return math.ceil(read * batch / step)


def shuffle_stream(items, keep, random):
    buffer, output = [], []
    for item in items:
        buffer.append(item)
        if len(buffer) > keep:
            output.append(buffer.pop(random.integers(len(buffer))))
    while buffer:
        output.append(buffer.pop(random.integers(len(buffer))))
    return output
