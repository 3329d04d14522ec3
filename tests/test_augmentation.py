"""New training pairs from old ones, and the batches that hold them."""

import re
from dataclasses import replace
from itertools import count, islice
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.data import Codec, Corpus, Tokeniser
from course_lib.data.augmentation import SubwordSampler, is_reserved, random_number, renumber
from course_lib.data.split import Splits
from course_lib.models import TextModel
from course_lib.planning import preset
from course_lib.planning.corpus_ids import encode_corpus
from course_lib.training import train
from course_lib.training.augmented import AugmentedBatches

ANIMALS = {"cats": "猫", "horses": "马", "chickens": "鸡", "rabbits": "兔子"}
PAIRS = [(f"I have {n} {en}.", f"我有{n}只{zh}。") for n in range(10) for en, zh in ANIMALS.items()]
CORPUS = Corpus("pets", Splits(PAIRS, PAIRS, PAIRS), (Tokeniser("subword"), Tokeniser("char")))
CODEC = Codec.build(Tokeniser("subword"), [source for source, _ in PAIRS])
RECIPE = replace(
    preset("transformer", width=8, layers=1, batch_size=8),
    renumbering=1.0,
    subword_sampling=0.3,
    steps=11,
    checkpoint_every=3,
)


@pytest.mark.parametrize(
    ("pair", "wanted"),
    [
        (("I am 25.", "我二十五岁。"), ("I am 700.", "我700岁。")),
        (("Thirty-five came.", "来了35个。"), ("700 came.", "来了700个。")),
        (("Two cats, ten dogs", "十只狗，两只猫"), ("700 cats, 701 dogs", "701只狗，700只猫")),
        (("Ich habe 3 Hüte.", "I have three hats."), ("Ich habe 700 Hüte.", "I have 700 hats.")),
    ],
)
def test_a_number_is_replaced_alike_on_both_sides(pair, wanted):
    assert renumber(pair, count(700).__next__) == wanted


@pytest.mark.parametrize(
    "pair",
    [
        ("It is 3:30.", "3点半了。"),
        ("two hundred yen", "两日元"),
        ("two yen", "两百日元"),
        ("May 5", "五月五日"),
        ("one moment", "等一下"),
        ("I often go.", "我十分常去。"),
        ("", ""),
    ],
)
def test_a_number_whose_partner_is_in_doubt_stays(pair):
    assert renumber(pair, count(700).__next__) == pair


def test_numbers_of_each_length_are_drawn_but_never_a_reserved_one():
    random = Random(0)
    drawn = {random_number(random) for _ in range(3000)}
    assert {len(str(number)) for number in drawn} == {1, 2, 3, 4}
    assert is_reserved(47)
    assert not any(map(is_reserved, drawn))


@given(st.lists(st.sampled_from([*ANIMALS, "have", " ", "7", "é", "<eos>"])), st.integers(0, 99))
def test_sampled_subwords_spell_the_same_text(words, seed):
    ids = CODEC.encode(text := "".join(words))
    assert CODEC.decode(SubwordSampler(CODEC.vocabulary, 0.5)(ids, Random(seed))) == text


def test_the_rate_of_sampling_runs_from_whole_subwords_to_characters():
    ids = CODEC.encode("horses")
    never, always = (SubwordSampler(CODEC.vocabulary, rate)(ids, Random(0)) for rate in (0, 1))
    assert never == ids
    assert len(ids) == 2
    assert CODEC.vocabulary.decode(always) == list("▁horses")


def epochs(corpus, number):
    """The pairs of each epoch, as text."""
    ids = encode_corpus(corpus, RECIPE)
    batches, (source, target) = AugmentedBatches(ids, RECIPE, 0, "cpu"), ids.codecs.values()
    feed = batches.training()
    return [
        [
            (source.decode(one), target.decode(other))
            for sources, _, targets, _ in islice(feed, len(batches))
            for one, other in zip(sources, targets, strict=True)
        ]
        for _ in range(number)
    ]


def test_each_epoch_has_every_pair_once_with_new_numbers():
    def blanked(pairs):
        return sorted(re.sub(r"\d+", "#", source) for source, _ in pairs)

    first, second = epochs(CORPUS, 2)
    assert blanked(first) == blanked(second) == blanked(PAIRS)
    assert len(set(first) & set(second)) < 3
    for source, target in first + second:
        assert re.findall(r"\d+", source) == re.findall(r"\d+", target) != []


def test_pairs_that_are_read_as_words_keep_their_numbers():
    (pairs,) = epochs(CORPUS.with_unit("word,char"), 1)
    assert sorted(pairs) == sorted(PAIRS)


@pytest.mark.slow
def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    whole = train(RECIPE, CORPUS, tmp_path / "whole")
    train(RECIPE, CORPUS, tmp_path / "parts", steps=6)  # in the middle of the second epoch
    parts = train(RECIPE, CORPUS, tmp_path / "parts")
    plain = train(replace(RECIPE, renumbering=0, subword_sampling=0), CORPUS, tmp_path / "plain")
    np.testing.assert_array_equal(whole.network.bias, parts.network.bias)
    assert not np.array_equal(whole.network.bias, plain.network.bias)


@pytest.mark.slow
def test_the_last_weights_can_be_loaded_in_place_of_the_best(tmp_path):
    start = train(replace(RECIPE, learning_rate=0.1, steps=60), CORPUS, tmp_path / "start")
    harmful = replace(
        RECIPE, start_from=str(tmp_path / "start"), learning_rate=50.0, unigram_bias=False
    )
    train(harmful, CORPUS, tmp_path / "run", steps=2)
    best, last = (TextModel.load(tmp_path / "run", last=flag).network for flag in (False, True))
    np.testing.assert_array_equal(best.bias, start.network.bias)
    assert np.abs(last.bias - best.bias).max() > 0.1
