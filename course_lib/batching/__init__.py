"""Cutting ids into batches, in NumPy or CuPy. Nothing here loads TensorFlow."""

from course_lib.batching.device import open_device
from course_lib.batching.ids import pad
from course_lib.batching.sentences import SentenceBatches
from course_lib.batching.stream import StreamWindows

__all__ = ["SentenceBatches", "StreamWindows", "open_device", "pad"]
