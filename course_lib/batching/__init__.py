"""Cutting ids into batches, in NumPy. Nothing here loads TensorFlow."""

from course_lib.batching.sentences import SentenceBatches, pad
from course_lib.batching.stream import StreamWindows

__all__ = ["SentenceBatches", "StreamWindows", "pad"]
