"""The library behind the course. Importing it does not load TensorFlow.

These need only NumPy, requests and tqdm to import:

    data.fetch                            the downloader, in data/download
    data.convert_idx, data.convert_mnist  the converters from IDX to .npy, in data/idx
    batching                              the batchers: StreamWindows and SentenceBatches

The rest, from the bottom up:

    data       corpora, splits, tokenisers, vocabularies, and readers of your own files
    storage    the files of a saved model
    planning   recipes and presets, and what a run will do
    models     the networks, search and sampling
    training   the training loop, checkpoints and scores
    classroom  what a lesson uses but does not teach: checks, plots and diagrams
"""

from course_lib.errors import CourseError

__all__ = ["CourseError"]
