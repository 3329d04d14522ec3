from functools import partial
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import CourseError
from course_lib.backend import keras, tf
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
    batches = SentenceBatches(numbered([3, 1, 4, 1, 5, 9, 2, 6]), batch_size=2, reuse_buffers=True)
    training = batches.training()
    assert len({ids.ctypes.data for ids, _ in islice(training, 20)}) == 2
    ids, mask = next(training)
    before = rows(ids, mask)
    take(batches.validation(), 99), take(batches.training(), 9)
    assert rows(ids, mask) == before and ids.flags.c_contiguous


@pytest.mark.parametrize("reuse_buffers", [False, True])
def test_setting_the_position_mid_pass_drops_what_was_gathered_ahead(reuse_buffers):
    batches = SentenceBatches(numbered(range(1, 20)), batch_size=2, reuse_buffers=reuse_buffers)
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
        (lambda: SentenceBatches([[0.2, 0.9]], batch_size=2), "these are float64"),
        (lambda: StreamWindows(np.linspace(0, 1), batch_size=2, window=3), "these are float64"),
        (lambda: pad([[1], [2**31]]), "these are 2147483648"),
        (lambda: pad([np.array([2**32 + 1])]), "these are 4294967297"),
        (lambda: pad([[1, -1]]), "these are -1"),
        (lambda: pad(["12", "345"]), "Codec.encode"),
        (lambda: SentenceBatches([["a", "b"]], batch_size=2), "Codec.encode"),
        (lambda: SentenceBatches([[1], [2]], [0, 1], batch_size=2), "labels="),
        (lambda: SentenceBatches([[1], [2]], labels=[0], batch_size=2), "as many labels"),
        (lambda: SentenceBatches([[1]], labels=["good"], batch_size=2), "Number the classes"),
        (lambda: SentenceBatches([[1]], labels=[2**31], batch_size=2), "too large"),
        (lambda: list(SentenceBatches([[1]], batch_size=2)), "training"),
    ],
)
def test_bad_input(make, reason):
    with pytest.raises(CourseError, match=reason):
        make()


def test_ptb_batches_are_barely_padded_and_long_ones_are_spread_out():
    sentences = [[1] * (len(line.split()) + 1) for line in load_ptb().train]
    batches = SentenceBatches(sentences, batch_size=64, seed=0)
    masks = [mask for _, mask in islice(batches.training(), len(batches))]
    assert len(masks) == 658
    assert 1 - sum(m.sum() for m in masks) / sum(m.size for m in masks) < 0.005
    assert abs(np.corrcoef(range(658), [m.shape[1] for m in masks])[0, 1]) < 0.15
    assert len(StreamWindows(np.zeros(929_589, int), batch_size=20, window=35)) == 1327


@given(st.integers(40, 200), st.integers(1, 5), st.integers(1, 7), st.booleans())
def test_rows_continue_and_targets_are_one_ahead(length, size, window, keep_tail):
    windows = StreamWindows(np.arange(length), batch_size=size, window=window, keep_tail=keep_tail)
    inputs, targets = (
        np.hstack(part) for part in zip(*take(windows.validation(), 999), strict=True)
    )
    assert inputs.ravel().tolist() == list(range(inputs.size))
    assert (targets == inputs + 1).all()
    assert length - 1 - inputs.size < size * (1 if keep_tail else window)


@given(LENGTHS, st.integers(1, 8), st.integers(1, 200))
def test_kept_batches_equal_those_of_two_buffers_whatever_the_block(lengths, size, block_size):
    sides, stream = (numbered(lengths), numbered(lengths[::-1])), np.arange(99)
    for make in (
        partial(SentenceBatches, *sides, labels=lengths, batch_size=size, seed=3),
        partial(StreamWindows, stream, batch_size=size, window=lengths[0], keep_tail=True),
    ):
        kept, reused = make(), make(reuse_buffers=True)
        kept.device.block_size = block_size
        batches = [*islice(kept.training(), 50), *kept.validation()]
        assert take(batches, 999) == take(reused.training(), 50) + take(reused.validation(), 999)
        for array in (array for batch in batches for array in batch):
            assert array.flags.c_contiguous
            array[:] = 0  # the caller's own: the next pass is not affected
        assert take(kept.validation(), 999) == take(reused.validation(), 999)


@pytest.mark.parametrize("kind", [np.int32, np.float32])
def test_labels_stay_with_their_sentences_when_some_are_dropped(kind):
    labels = np.arange(1, 7).astype(kind).tolist()
    sentences = numbered([3, 0, 1, 9, 2, 3])
    batches = SentenceBatches(sentences, labels=labels, batch_size=3, max_length=5)
    for ids, _, found in islice(batches.training(), 6):
        np.testing.assert_array_equal(found, ids[:, 0].astype(kind), strict=True)


def test_a_block_is_bounded_although_the_longest_sentences_come_together():
    batches = SentenceBatches(numbered([1] * 9000 + [900] * 900), batch_size=10)
    largest = max(ids.base.size for ids, _ in batches.validation())
    assert largest <= batches.device.block_size + 10 * 900


def test_pad_takes_arrays_tuples_and_tensors():
    sentences = [np.array([4, 5], np.uint8), (6,), tf.constant([7, 8]), [np.int64(9)], []]
    assert pad(sentences)[0].tolist() == [[4, 5], [6, 0], [7, 8], [9, 0], [0, 0]]


def test_tf_data_and_keras_fit_get_each_id_once():
    batches = SentenceBatches(numbered([3] * 500), batch_size=4)
    specs = tuple(tf.TensorSpec([None, None], kind) for kind in (tf.int32, tf.float32))
    dataset = tf.data.Dataset.from_generator(batches.validation, output_signature=specs)
    firsts = [ids[:, 0] for ids, _ in dataset.prefetch(50).as_numpy_iterator()]
    assert np.concatenate(firsts).tolist() == list(range(1, 501))

    seen = tf.Variable(tf.zeros(4000))

    class Counter(keras.Model):
        def train_step(self, batch):
            seen.assign_add(tf.reduce_sum(tf.one_hot(batch[0], 4000), [0, 1]))
            return {}

    (model := Counter()).compile(jit_compile=False)
    windows = StreamWindows(np.arange(4001), batch_size=4, window=10)
    model.fit(windows.training(), steps_per_epoch=len(windows), shuffle=False, verbose=0)
    assert (seen.numpy() == 1).all()


def test_the_fingerprint_covers_every_id_and_setting_but_not_the_position():
    def of(sentences=((1, 2), (3,), (4,)), **changes):
        return SentenceBatches(sentences, **{"batch_size": 1, "seed": 0} | changes).fingerprint()

    changed = [of([[1, 2], [3], [5]]), of([[1], [2, 3], [4]]), of(seed=1), of(batch_size=2)]
    assert len({of(), of(max_length=1), of(labels=[0, 1, 0]), *changed}) == 7
    assert of(seed=None) == of(seed=None)
    windows, other = (StreamWindows([1, 2, 3, n], batch_size=1, window=1) for n in (4, 5))
    before = windows.fingerprint()
    next(windows.training())
    assert windows.fingerprint() == before != other.fingerprint()
