"""Worked answers for lesson 05."""

import math


def queue_sizes(offered, wanted, capacity):
    size, sizes = 0, []
    for put, take in zip(offered, wanted, strict=True):
        size = min(size + put, capacity)
        size = max(size - take, 0)
        sizes.append(size)
    return sizes


def consume(coordinator, queue, threads, use, count):
    try:
        for _ in range(count):
            use(queue.dequeue())
    finally:  # this runs after an error too, and then lets the error go on its way
        coordinator.request_stop()
        queue.close(cancel_pending_enqueues=True)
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
