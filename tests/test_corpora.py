"""Pairs from files, the split, and the course's own corpora."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import CourseError
from course_lib.data import (
    Codec,
    Corpus,
    Tokeniser,
    fetch,
    group_references,
    load_tatoeba,
    read_pairs,
    split_pairs,
)
from course_lib.data.split import sentence_key

PAIRS = [("Hi, Tom.", "嗨。"), ('"Go," he said.', "他说：“走。”")]


@pytest.fixture
def file(tmp_path):
    def write(text, name="corpus.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "row",
    [
        "{}\t{}\n",
        "{}\t{}\r\n\r\n\t\r\n",
        "{}\t{}\t\t\n",
        "{}\t{}\tCC-BY 2.0 (France) Attribution: tatoeba.org #1\n",
        "12\t{}\t345\t{}\n",
    ],
)
def test_credits_ids_and_empty_rows_are_not_text(file, row):
    text = read_pairs(file("".join(row.format(*pair) for pair in PAIRS)))
    assert (text.pairs, text.dropped) == (PAIRS, [])


@pytest.mark.parametrize(
    ("saved", "meant"),
    [
        (['"""Go,"" he said."', '"Hi, Tom."', "No."], ['"Go," he said.', "Hi, Tom.", "No."]),
        (['"Yes."', '"Yes" or "no"', '"Open'], ['"Yes."', '"Yes" or "no"', '"Open']),
    ],
)
def test_a_spreadsheets_quoting_is_undone_and_other_quotes_are_text(file, saved, meant):
    path = file("".join(f"{source}\tx\n" for source in saved))
    assert [source for source, _ in read_pairs(path).pairs] == meant


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ('My list;\nEnglish;Chinese\n"Hi; Tom.";嗨。\n;\n', "no tab"),
        ("English\tChinese\nHi.\t嗨。\n", "line 1, looks like column names"),
        ("1\tHi.\t嗨。\n", "line 1, has 3 columns"),
        ("Hi.\t嗨。\nGo\tnow.\t走。\n", "line 2, has 3 columns"),
        ('Hi.\t嗨。\n"Go\nnow."\t走。\n', "line 2, has a line break inside quotes"),
        ("\n\n", "no sentence pairs"),
    ],
)
def test_a_doubtful_table_is_refused_by_name(file, text, doubt):
    with pytest.raises(CourseError, match=doubt):
        read_pairs(file(text))


def test_files_of_unequal_length_are_refused_with_both_counts(file):
    with pytest.raises(CourseError, match=r"has 3 lines but .* has 2"):
        read_pairs(file("a\nb\nc\n", "en"), file("1\n2\n", "zh"))


def test_pairs_are_dropped_together_and_counted(file):
    text = read_pairs(file("a\rb\n\nc\nd\n", "en"), file("1\n2\n \n4\n", "zh"))
    assert (text.pairs, text.dropped) == ([("a\rb", "1"), ("d", "4")], [2, 3])


def test_pairs_that_share_a_source_stay_together():
    places = set()
    for n in range(200):
        pairs = [(f"Hi {n}!", "a"), (f"hi, {n}", "b"), ("other", "c")]
        place = [name for name, part in vars(split_pairs(pairs)).items() if pairs[0] in part]
        assert pairs[1] in getattr(split_pairs(pairs), *place)
        places.update(place)
    assert places == {"train", "valid", "test"}


@given(st.randoms(use_true_random=True))
def test_no_side_leaks_and_the_order_does_not_matter(random):
    pairs = [(f"s {random.randrange(500)}", f"t {random.randrange(500)}") for _ in range(300)]
    parts = list(vars(split_pairs(pairs)).values())
    assert sorted(pair for part in parts for pair in part) == sorted(pairs)
    for side in (0, 1):
        keys = [{sentence_key(pair[side]) for pair in part} for part in parts]
        assert sum(map(len, keys)) == len(set.union(*keys))
    assert split_pairs(pairs[::-1]).test == parts[2][::-1]


def test_mixed_scripts_are_reported_and_conversion_is_a_setting(file, capsys):
    path = file("".join(f"cat {n}\t小{'貓猫'[n % 2]}{n}\n" for n in range(300)))
    corpus = Corpus.from_files(path, parallel=True)
    assert "150 lines with Traditional characters and 150" in capsys.readouterr().err
    assert corpus.tokenisers == (Tokeniser("word", lowercase=True), Tokeniser("char"))
    assert Corpus.from_files(path, parallel=True, simplify=True).tokenisers[1].simplify


@pytest.mark.parametrize("parallel", [True, False])
def test_a_corpus_too_small_to_split_says_so(file, parallel):
    with pytest.raises(CourseError, match="too small to split"):
        Corpus.from_files(file("a\tb\n"), parallel=parallel)


def test_ptb_has_the_published_counts():
    ptb = Corpus.named("ptb")
    codec = Codec.build(ptb.tokenisers[0], ptb.splits.train, specials=["<eos>"])
    assert codec.vocabulary.tokens[:4] == ("<eos>", "the", "<unk>", "N")
    assert len(codec.vocabulary) == 10_000
    assert codec.encode("The N") == [1, 3, 0] and not codec.unknown("The N")
    assert [len(codec.stream(part)) for part in vars(ptb.splits).values()] == [
        929_589,
        73_760,
        82_430,
    ]


def test_the_tatoeba_split_is_fixed():
    splits = load_tatoeba()
    assert [len(part) for part in vars(splits).values()] == [53_153, 1_644, 1_781]
    assert len(group_references(splits.test)) == 1_675


def test_mnist_labels():
    _, train, _, test = fetch("mnist")
    assert list(gzip.decompress(train.read_bytes())[8:13]) == [5, 0, 4, 1, 9]
    assert list(gzip.decompress(test.read_bytes())[8:13]) == [7, 2, 1, 0, 4]
