"""Downloads, IDX and text files, tokens and ids. Nothing here loads TensorFlow."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from course_lib.lazy import lazy_exports

if TYPE_CHECKING:
    from course_lib.data.corpus import Corpus, load_ptb, load_tatoeba
    from course_lib.data.download.fetching import fetch
    from course_lib.data.idx.convert import convert_idx, convert_mnist
    from course_lib.data.idx.reader import IdxFile
    from course_lib.data.reading.pairs import read_pairs
    from course_lib.data.reading.textfile import read_lines, write_lines
    from course_lib.data.split import group_references, split_pairs
    from course_lib.data.tokeniser import Tokeniser, to_simplified
    from course_lib.data.vocabulary import Codec, Vocabulary, read_ids, write_ids
else:
    __getattr__, __dir__, __all__ = lazy_exports(__name__)
