"""Worked answers for lesson 04."""

import struct

import numpy as np


def read_row(raw, row):
    columns = int.from_bytes(raw[8:12], "big")
    # `count` is in values, but `offset` is in bytes, and each value takes two.
    return np.frombuffer(raw, ">i2", count=columns, offset=12 + 2 * row * columns)


def to_idx(array):
    sizes = struct.pack(f">{array.ndim}I", *array.shape)
    return bytes([0, 0, 0x08, array.ndim]) + sizes + array.tobytes()


def mean_image(read, count, chunk):
    total = 0.0
    for start in range(0, count, chunk):
        total += read(start, min(start + chunk, count)).sum(axis=0, dtype=float)
    return total / count


def speed_up(feed, compute, factor):
    return (feed + compute) / (feed / factor + compute)
