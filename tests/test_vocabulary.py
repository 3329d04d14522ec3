"""Vocabularies and id files, given what users pass by mistake or by habit."""

from array import array

import numpy as np
import pytest

from course_lib import CourseError
from course_lib.arguments import require_positive
from course_lib.data import Codec, Tokeniser, Vocabulary, read_ids, write_ids

VOCABULARY = Vocabulary.build([["the", "the", "cat"]])


def test_a_vocabulary_iterates_over_its_tokens_and_is_not_indexed_by_id():
    assert list(zip(range(9), VOCABULARY, strict=False)) == list(enumerate(VOCABULARY.tokens))
    for index in (3, np.int32(3), slice(3)):
        with pytest.raises(CourseError, match=r"vocabulary\.tokens"):
            VOCABULARY[index]


@pytest.mark.parametrize(
    "words", ["the 2\ncat 1\n", "the\t2\ncat\t1\n", "      2 the\n      1 cat\n", "the -3.5 \n"]
)
def test_a_file_with_counts_is_refused(tmp_path, words):
    (tmp_path / "v").write_text(f"<unk>\n<sos>\n<eos>\n{words}")
    with pytest.raises(CourseError, match="number beside each token"):
        Vocabulary.load(tmp_path / "v")


def test_spaces_after_a_token_are_dropped_and_those_within_are_kept(tmp_path):
    (tmp_path / "v").write_text("<eos> \nthe \t\n  \nroute 66\nnew york \n\n")
    assert list(Vocabulary.load(tmp_path / "v")) == ["<eos>", "the", " ", "route 66", "new york"]


def test_a_string_is_never_taken_for_its_letters():
    codec = Codec(Tokeniser(), VOCABULARY)
    for function in (VOCABULARY.encode, codec.encode_tokens, Vocabulary.build):
        with pytest.raises(CourseError, match="list of tokens"):
            function("the cat")
    with pytest.raises(CourseError, match="list of tokens"):
        Vocabulary.build(["the cat", "the dog"])


@pytest.mark.parametrize(
    ("unit", "options", "named"),
    [
        ("word", {"max_sise": 9}, "'max_sise'; did you mean max_size"),
        ("subword", {"vocab_size": 400}, "'vocab_size'"),
        ("subword", {"min_count": 2}, "min_count"),
        ("subword", {"specials": ["<eos>"]}, "specials"),
        ("subword", {"max_size": 0}, "max_size"),
        ("word", {"max_size": 1e4}, "max_size"),
    ],
)
def test_an_option_of_a_codec_acts_or_is_refused(unit, options, named):
    with pytest.raises(CourseError, match=named):
        Codec.build(Tokeniser(unit), ["the cat"], **options)


def test_a_size_is_an_integer_of_python_or_numpy():
    require_positive(steps=1, width=np.int64(3), window=np.uint8(1))
    for size in (110.0, np.float32(2), "3", None, 0, np.int64(-1)):
        with pytest.raises(CourseError, match="steps must be"):
            require_positive(steps=size)


def test_arrays_are_written_as_integers_and_blank_last_lines_are_read(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write_ids("~/ids", [np.array([3, 2]), (4, 2), array("q", [2])])
    with (tmp_path / "ids").open("a") as file:
        file.write("\n \n")
    assert read_ids("~/ids", VOCABULARY) == [[3, 2], [4, 2], [2]]
    for sentences in ([[3.5, 2]], [[-1]], ["32"]):
        with pytest.raises(CourseError, match="Ids are integers"):
            write_ids("~/ids", sentences)
    with pytest.raises(CourseError, match="Cannot write"):
        write_ids("~/absent/ids", [[2]])


@pytest.mark.slow
def test_a_tensor_is_written_as_integers(tmp_path):
    from course_lib.backend import tf

    for sentences in (tf.constant([[3, 2], [4, 2]]), [[tf.constant(3), 2], tf.constant([4, 2])]):
        write_ids(tmp_path / "ids", sentences)
        assert (tmp_path / "ids").read_text() == "3 2\n4 2\n"
