from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import CourseError
from course_lib.batching import SentenceBatches, StreamWindows, pad
from course_lib.data import load_ptb

LENGTHS = st.lists(st.integers(1, 9), min_size=1, max_size=40)


def numbered(lengths):
    return [[number] * length for number, length in enumerate(lengths, 1)]


def rows(ids, mask):
    assert not ids[mask == 0].any(), "padding holds stale ids"
    assert mask[:, -1].any(), "the batch is wider than its longest sentence"
    return [row[real > 0].tolist() for row, real in zip(ids, mask, strict=True)]


def take(iterator, count):
    return [[array.tolist() for array in batch] for batch in islice(iterator, count)]


def test_pad():
    ids, mask = pad([[4, 0], [5, 6, 7]])
    assert (ids.dtype, mask.dtype) == (np.int32, np.float32)
    assert (ids.tolist(), mask.tolist()) == ([[4, 0, 0], [5, 6, 7]], [[1, 1, 0], [1, 1, 1]])


@pytest.mark.parametrize("lengths", [[1, 1, 1, 9], [2, 2, 2]])
def test_odd_examples_appear(lengths):
    batches = SentenceBatches(numbered(lengths), batch_size=2)
    found = [row for batch in islice(batches.training(), 2) for row in rows(*batch)]
    assert sorted(found) == numbered(lengths)


@given(LENGTHS, st.integers(1, 8), st.integers(0, 99))
def test_each_pair_comes_once_per_epoch_and_only_the_last_batch_is_short(lengths, size, seed):
    sources, targets = numbered(lengths), numbered(lengths[::-1])
    batches = SentenceBatches(sources, targets, batch_size=size, seed=seed)
    endless = batches.training()
    for epoch in (
        islice(endless, len(batches)),
        islice(endless, len(batches)),
        batches.validation(),
    ):
        epoch = [list(zip(rows(*b[:2]), rows(*b[2:]), strict=True)) for b in epoch]
        assert sorted(p for batch in epoch for p in batch) == list(
            zip(sources, targets, strict=True)
        )
        assert all(len(batch) == size for batch in epoch[:-1])


@given(LENGTHS, st.integers(1, 8), st.integers(0, 60))
def test_resuming_and_validating_do_not_change_the_training_order(lengths, size, stop):
    for make in (
        lambda: SentenceBatches(numbered(lengths), batch_size=size, seed=3),
        lambda: StreamWindows(np.arange(99), batch_size=size, window=lengths[0]),
    ):
        unbroken, first, second = take(make().training(), stop + 9), make(), make()
        validation = first.validation()
        checked, head = take(validation, 1), take(first.training(), stop)
        assert checked + take(validation, 999) == take(first.validation(), 999)
        second.position = first.position
        assert head + take(second.training(), 9) == unbroken


def test_epochs_and_unseeded_batchers_differ():
    one, other = (SentenceBatches(numbered([3] * 50), batch_size=5).training() for _ in "12")
    assert take(other, 10) != take(one, 10) != take(one, 10)


def test_a_pass_reuses_two_buffers_and_no_other_pass_touches_them():
    batches = SentenceBatches(numbered([3, 1, 4, 1, 5, 9, 2, 6]), batch_size=2, seed=0)
    training = batches.training()
    assert len({ids.ctypes.data for ids, _ in islice(training, 20)}) == 2
    ids, mask = next(training)
    before = rows(ids, mask)
    take(batches.validation(), 99), take(batches.training(), 9)
    assert rows(ids, mask) == before and ids.flags.c_contiguous


def test_setting_the_position_mid_pass_drops_the_batch_gathered_ahead():
    batches = SentenceBatches(numbered(range(1, 20)), batch_size=2, seed=0)
    training = batches.training()
    first = take(training, 5)
    batches.position = 1
    assert take(training, 4) == first[1:]


def test_drops_are_counted():
    batches = SentenceBatches(
        numbered([1, 4, 0, 3]), numbered([4, 1, 1, 3]), batch_size=2, max_length=3
    )
    assert batches.dropped == 3 and len(batches) == 1


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: SentenceBatches([], batch_size=2), "nothing to batch"),
        (lambda: SentenceBatches([[1, 2]], batch_size=2, max_length=1), "nothing to batch"),
        (lambda: SentenceBatches([[1]], [[1], [2]], batch_size=2), "1 and 2"),
        (lambda: SentenceBatches([[1]], batch_size=0), "batch_size must be at least 1"),
        (lambda: StreamWindows([], batch_size=2, window=3), "too short"),
        (lambda: StreamWindows(range(6), batch_size=2, window=3), "too short"),
    ],
)
def test_bad_input(make, reason):
    with pytest.raises(CourseError, match=reason):
        make()


def test_ptb_batches_are_barely_padded_and_long_ones_are_spread_out():
    sentences = [[1] * (len(line.split()) + 1) for line in load_ptb().train]
    batches = SentenceBatches(sentences, batch_size=64, seed=0)
    masks = [mask.copy() for _, mask in islice(batches.training(), len(batches))]
    assert len(masks) == 658
    assert 1 - sum(m.sum() for m in masks) / sum(m.size for m in masks) < 0.005
    assert abs(np.corrcoef(range(658), [m.shape[1] for m in masks])[0, 1]) < 0.15
    assert len(StreamWindows(np.zeros(929_589), batch_size=20, window=35)) == 1327


@given(st.integers(40, 200), st.integers(1, 5), st.integers(1, 7), st.booleans())
def test_rows_continue_and_targets_are_one_ahead(length, size, window, keep_tail):
    windows = StreamWindows(np.arange(length), batch_size=size, window=window, keep_tail=keep_tail)
    inputs, targets = (
        np.hstack(part) for part in zip(*take(windows.validation(), 999), strict=True)
    )
    assert inputs.ravel().tolist() == list(range(inputs.size))
    assert (targets == inputs + 1).all()
    assert length - 1 - inputs.size < size * (1 if keep_tail else window)
