"""The IDX reader, and conversion to .npy."""

import errno
import gzip
import os
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from course_lib import CourseError, progress
from course_lib.data import IdxFile, convert_idx, convert_mnist
from course_lib.files import leftovers, replacing
from course_tools.cli import main

CODES = {"uint8": 8, "int8": 9, "int16": 11, "int32": 12, "float32": 13, "float64": 14}
L1 = bytes.fromhex("00000801 00000001 07")
ARRAYS = arrays.arrays(st.sampled_from(list(CODES)), arrays.array_shapes(min_side=0, max_side=5))


def idx(array):
    header = bytes([0, 0, CODES[array.dtype.name], array.ndim]) + np.array(array.shape, ">u4").data
    return header + array.astype(array.dtype.newbyteorder(">")).tobytes()


def stored(folder, raw, name="file"):
    (folder / name).write_bytes(raw)
    return folder / name


@given(ARRAYS, st.sampled_from([bytes, gzip.compress]), st.data())
def test_every_type_reads_indexes_and_converts_like_numpy(tmp_path_factory, array, pack, data):
    path = stored(tmp_path_factory.mktemp("idx"), pack(idx(array)))
    file, index = IdxFile(path), data.draw(arrays.basic_indices(array.shape, allow_newaxis=True))
    assert (len(file), file.shape, file.dtype) == (len(array), array.shape, array.dtype)
    np.testing.assert_array_equal(file.read(), array, strict=True)
    np.testing.assert_array_equal(file[index], array[index], strict=True)
    converted = np.load(convert_idx(path, path.with_name("out.npy")))
    np.testing.assert_array_equal(converted, array, strict=True)


def test_open_slices_arrays_of_indices_and_the_end(tmp_path):
    array = np.arange(10, dtype=np.int16)
    file = IdxFile(stored(tmp_path, idx(array)))
    for index in (np.s_[7:], np.s_[::-3], np.int64(-1), [3, 1, 3], np.array([9, 0]), array > 6):
        assert file[index].tolist() == array[index].tolist()
    file[2:4][:] = 0  # a copy
    assert list(file) == list(range(10))
    with pytest.raises(IndexError):
        file[10]


def test_operators_act_on_the_values(tmp_path):
    file = IdxFile(stored(tmp_path, idx(np.uint8([7, 2, 7]))))
    assert (file == 7).tolist() == [True, False, True]
    assert (file != np.uint8([7, 7, 7])).tolist() == (file < 7).tolist() == [False, True, False]
    assert (file / 2).tolist() == [3.5, 1, 3.5]


@pytest.mark.parametrize("name", ["x.gz", "train-labels.idx1-ubyte"])
@pytest.mark.parametrize(
    "raw",
    [
        L1,
        gzip.compress(L1),
        gzip.compress(L1[:5]) + gzip.compress(L1[5:]),
        gzip.compress(gzip.compress(L1)),
    ],
    ids=["plain", "gzip", "two members", "twice"],
)
def test_the_bytes_decide_and_not_the_name(tmp_path, name, raw):
    assert IdxFile(stored(tmp_path, raw, name)).read().tolist() == [7]


def test_one_item_is_read_without_the_rest(tmp_path):
    path = stored(tmp_path, idx(np.ones((10_000, 28, 28), np.uint8)))
    tracemalloc.start()
    try:
        assert IdxFile(path)[-1].sum() == 784
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (b"", "is empty"),
        (b"<html>", "not an IDX file: it begins 3c 68 74 6d"),
        (L1[:6], "has 6 of its 8 header bytes"),
        (L1[:8], "cut short.*promises 1 bytes.*there are 0"),
        (L1 + b"12", "too long.*promises 1 bytes.*there are 3"),
        (b"\0\0\x0a" + L1[3:], "type byte 0a"),
        (b"\0\0\x0c" + L1[3:], r"promises 4 bytes \(1 of int32\), but there are 1"),
        (b"\0\0\x08\0\x07", "claims 0 axes"),
        (b"\0\0\x08\x02" + b"\xff" * 9, "promises 18,446,744,065,119,617,025 bytes.*there are 1"),
        (b"\0\0\x08\x04" + b"\xff" * 12 + bytes(4), "no array can have"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_lost(tmp_path, pack, raw, reason):
    path, out = stored(tmp_path, pack(raw)), tmp_path / "out.npy"
    np.save(out, [1, 2])
    for attempt in (lambda: IdxFile(path), lambda: convert_idx(path, out)):
        with pytest.raises(CourseError, match=reason):
            attempt()
    assert np.load(out).tolist() == [1, 2] and set(tmp_path.iterdir()) == {path, out}


@given(st.data())
def test_any_cut_or_changed_byte_gives_a_clear_error_or_an_array(tmp_path_factory, data):
    array, folder = np.arange(12, dtype=np.int16).reshape(3, 4), tmp_path_factory.mktemp("idx")
    raw = bytearray(data.draw(st.sampled_from([idx(array), gzip.compress(idx(array), mtime=0)])))
    place = data.draw(st.integers(0, len(raw) - 1))
    with pytest.raises(CourseError):
        IdxFile(stored(folder, raw[:place], "cut"))
    raw[place] = data.draw(st.integers(0, 255))
    try:
        assert IdxFile(stored(folder, raw)).read().nbytes == array.nbytes
    except CourseError as error:
        assert str(folder) in str(error)


@pytest.mark.parametrize(
    ("values", "flags", "wanted"),
    [
        (np.uint8([0, 51, 255]), [], np.uint8([0, 51, 255])),
        (np.uint8([0, 51, 255]), ["--dtype", "float32"], np.float32([0, 51, 255])),
        (np.uint8([0, 51, 255]), ["--scale"], np.float32([0, 0.2, 1])),
        (np.int16([-32767, 0]), ["--scale", "--dtype", "float64"], np.float64([-1, 0])),
        (np.float64([2, 255]), ["--dtype", "uint8"], np.uint8([2, 255])),
        (np.int16([300]), ["--dtype", "uint8"], "holds 300, which uint8 cannot hold"),
        (np.float32([0.5]), ["--dtype", "int32"], "holds 0.5"),
        (np.int32([70000]), ["--dtype", "float16"], "holds 70000"),
        (np.uint8([1]), ["--scale", "--dtype", "int8"], "fractions"),
        (np.float32([1]), ["--scale"], "Only integers"),
        (np.uint8([1]), ["--dtype", "object"], "not a type of number"),
        (np.uint8([1]), ["--dtype", "flaot"], "not a type of number"),
    ],
)
def test_course_convert(tmp_path, capsys, values, flags, wanted):
    out = tmp_path / "out.npy"
    status = main(["convert", str(stored(tmp_path, idx(values))), str(out), *flags])
    if isinstance(wanted, str):
        assert status == 1 and wanted in capsys.readouterr().err and not out.exists()
    else:
        assert status == 0
        np.testing.assert_array_equal(np.load(out), wanted, strict=True)


def test_convert_replaces_nothing_but_a_npy_file(tmp_path):
    source = stored(tmp_path, L1)
    for out in (source, stored(tmp_path, b"notes", "notes.npy"), tmp_path):
        with pytest.raises(CourseError, match=r"is not a \.npy file"):
            convert_idx(source, out)
    with pytest.raises(CourseError, match="There is no folder"):
        convert_idx(source, tmp_path / "missing" / "out.npy")
    with pytest.raises(CourseError, match="Cannot read"):
        convert_idx(tmp_path / "missing", tmp_path / "out.npy")
    assert source.read_bytes() == L1


def test_scratch_files_of_dead_writers_go_and_those_of_live_ones_stay(tmp_path, python):
    script = "import os, pathlib; from course_lib.files import replacing\n"
    script += "with replacing(pathlib.Path('a.npy')) as scratch: scratch.touch(); os._exit(1)"
    python("-c", script, cwd=tmp_path)
    assert len(leftovers(tmp_path)) == 1
    remote = stored(tmp_path, b"", ".b.npy.elsewhere-1.0123abcd.part")
    os.utime(stored(tmp_path, b"", ".c.npy.elsewhere-2.0123abcd.part"), (0, 0))
    with replacing(tmp_path / "d.npy") as live:
        live.touch()
        convert_idx(stored(tmp_path, L1), tmp_path / "out.npy")
        assert set(leftovers(tmp_path)) == {live, remote}


def test_a_disk_that_cannot_be_written_gets_one_sentence(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    source = stored(tmp_path, L1)
    with pytest.raises(CourseError, match="Cannot write"):
        convert_mnist(source / "mnist")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CourseError, match=r"out\.npy: No space left"):
        convert_idx(source, tmp_path / "out.npy")
    assert list(tmp_path.iterdir()) == [source]


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def test_a_tilde_is_the_home_folder_unless_it_begins_a_name(home, monkeypatch):
    monkeypatch.chdir(home)
    stored(home, L1, "~labels")
    assert IdxFile("~/~labels")[0] == IdxFile("~labels")[0] == 7
    assert convert_idx("~/~labels", "~/out.npy") == home / "out.npy"


def test_a_notebooks_bar_fills_however_quick_the_work(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(progress, "_in_notebook", lambda: True)
    monkeypatch.setattr(progress._NotebookLine, "write", lambda _, text: shown.append(text))
    convert_idx(stored(tmp_path, L1), tmp_path / "out.npy")
    assert any("100%" in line for line in shown)


def test_mnist_becomes_four_files_with_progress_bars(tmp_path, capsys):
    files = {path.name: np.load(path, mmap_mode="r") for path in convert_mnist(tmp_path / "new")}
    assert list(files) == ["TrainImg.npy", "TrainLabel.npy", "TestImg.npy", "TestLabel.npy"]
    for name, count in (("TrainImg.npy", 60_000), ("TestImg.npy", 10_000)):
        assert (files[name].shape, files[name].dtype) == ((count, 28, 28), np.float32)
        assert files[name][-1].max() > 250
    assert files["TrainLabel.npy"][:5].tolist() == [5, 0, 4, 1, 9]
    assert files["TestLabel.npy"][:5].tolist() == [7, 2, 1, 0, 4]
    errors = capsys.readouterr().err
    assert all(f"{name}:" in errors for name in files)
