"""The split, and the course's own corpora."""

import gzip

from hypothesis import given
from hypothesis import strategies as st

from course_lib.data import (
    Codec,
    Corpus,
    fetch,
    group_references,
    load_tatoeba,
    split_pairs,
)
from course_lib.data.split import sentence_key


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


def test_a_group_that_would_swamp_a_held_out_set_goes_to_training():
    for n in range(100):
        assert len(split_pairs([(f"s {n} {k}", "Yes.") for k in range(30)]).train) == 30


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
    assert Corpus.named("tatoeba-reversed").splits.test[0] == splits.test[0][::-1]


def test_mnist_labels():
    _, train, _, test = fetch("mnist")
    assert list(gzip.decompress(train.read_bytes())[8:13]) == [5, 0, 4, 1, 9]
    assert list(gzip.decompress(test.read_bytes())[8:13]) == [7, 2, 1, 0, 4]
