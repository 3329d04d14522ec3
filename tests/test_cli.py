import json
import math
import shutil
import sys

import pytest

from course_lib.data import load_ptb, read_lines, write_lines
from course_lib.planning import compare
from course_lib.training import score_translations
from course_tools.cli import main
from course_tools.scoring_text import saved_test_set


@pytest.fixture(scope="module")
def runs(digits, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    write_lines(folder / "tiny.tsv", ["Hi.\t嗨。"])
    for model, steps in [("lm", "3"), ("attention", "40")]:
        assert not main(
            ["train", model, f"--data={digits}", f"--out={folder / model}", "--steps", steps]
        )
    return folder


def test_translate_keeps_lines_in_place_and_names_unknown_words(course, runs):
    status, out, err = course("translate", runs / "attention", stdin=b"One two.\r\n\r\nZebra one.")
    assert status == 0 and [bool(line) for line in out.split("\n")] == [True, False, True, False]
    assert err == ""  # subwords spell any word
    assert "'zzyzx'" in course("translate", "attention", stdin=b"Zzyzx one.")[2]
    assert course("translate", runs / "attention") == (0, "", "")


def test_beam_and_n_best(course, runs):
    command, lines = ["translate", runs / "attention", "--beam", 3], b"one two.\n\nsix.\n"
    best = course(*command, stdin=lines)[1].splitlines()
    rows = [row.split("\t") for row in course(*command, "--n-best", 2, stdin=lines)[1].splitlines()]
    assert [row[0] for row in rows] == ["1", "1", "3", "3"]
    assert best == [rows[0][2], "", rows[2][2]] and 0 > float(rows[0][1]) > float(rows[1][1])
    greedy, wide = (course("evaluate", runs / "attention", "--beam", k)[1] for k in (1, 5))
    assert course("evaluate", runs / "attention")[1] == greedy != wide


def test_evaluate_scores_what_translate_prints(course, runs):
    references = dict(saved_test_set(runs / "attention"))
    printed = course("translate", runs / "attention", stdin="\n".join(references).encode())[1]
    wanted = score_translations(printed.splitlines(), [[text] for text in references.values()])
    scores = json.loads(course("evaluate", runs / "attention", "--json")[1])
    assert list(scores) == ["parameters", "bleu", "bleu_margin", "chrf", "chrf_margin", "signature"]
    assert scores["bleu"] == wanted["bleu"] > 0 and "tok:zh" in scores["signature"]


@pytest.mark.slow
def test_evaluate_compares_two_translators_of_one_corpus(course, runs, digits, tmp_path):
    good, poor = runs / "attention", tmp_path / "poor"
    course("train", "seq2seq", "--data", digits, "--out", poor, "--steps", 1, "--width", 8)
    scores = json.loads(course("evaluate", good, "--against", poor, "--json")[1])
    assert scores["against"]["bleu"] < scores["bleu"] and scores["against"]["chrf_p"] < 0.01
    assert course("evaluate", good, "--against", good)[1].count("p = 1.000") == 2
    assert f"{good} leads in chrf" in course("evaluate", poor, "--against", good)[1]
    status, out, err = course("evaluate", good, "--against", "attention")
    assert (status, out) == (1, "") and "different data" in err


def test_generate_and_evaluate_a_language_model(course, runs):
    first, again = (course("generate", runs / "lm", "one zebra", "--seed", 1) for _ in "12")
    assert first == again and first[1].startswith("one zebra") and "'zebra'" in first[2]
    names = course("evaluate", runs / "lm")[1].split()[::2]
    assert names[:3] == ["parameters", "perplexity", "bits_per_byte"]
    static, cached = (course("evaluate", runs / "lm", *flag)[1] for flag in ([], ["--cache"]))
    assert set(static.splitlines()) < set(cached.splitlines()) and "cached_perplexity" in cached


def test_evaluate_reads_other_files_either_way_round(course, runs, digits, tmp_path):
    write_lines(tmp_path / "ahead", pairs := read_lines(digits)[:40])
    write_lines(tmp_path / "back", (",".join(pair.split("\t")[::-1]) for pair in pairs))
    ahead, back, told = (
        course("evaluate", runs / "attention", "--data", tmp_path / name, *flags)
        for name, *flags in [["ahead"], ["back"], ["back", "--reverse"]]
    )
    assert ahead[1] == back[1] == told[1] != "" and "scored in reverse" in back[2]


@pytest.mark.slow
def test_train_gives_the_warnings_of_inspect_and_saves_the_settings(course, digits, tmp_path):
    write_lines(tmp_path / "data", [*read_lines(digits), "one.\t", "two.\ttwo."])
    flags = [tmp_path / "data", "--reverse", "--unit", "char", "--steps", 2, "--width", 8]
    warnings = json.loads(course("inspect", *flags, "--json")[1])["warnings"]
    errors = course("train", "seq2seq", "--out", tmp_path / "run", "--data", *flags)[2]
    assert len(warnings) > 1 and all(w in errors.split("parameters")[0] for w in warnings)
    settings = json.loads((tmp_path / "run" / "model.json").read_text())
    assert settings["text"]["target"]["tokeniser"]["unit"] == "char"
    assert "tok:13a" in course("evaluate", tmp_path / "run")[1]  # English, though in characters


def test_a_gpu_that_is_asked_for_and_absent(course, digits, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    command = ["train", "lm", "--data", digits, "--out", tmp_path / "run", "--device", "gpu"]
    status, _, err = course(*command)
    assert status == 1 and err.startswith("Cannot use the GPU")
    assert err.count("\n") == 1 and not (tmp_path / "run").exists()


def test_a_test_set_that_was_sorted_is_refused_but_not_one_that_windows_saved(
    course, runs, tmp_path
):
    folder = shutil.copytree(runs / "attention", tmp_path / "run")
    private = shutil.copytree(runs / ".course_private", tmp_path / ".course_private")
    (path,) = private.glob("*.target.txt")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert course("evaluate", folder)[0] == 0
    write_lines(path, sorted(read_lines(path)))
    status, out, err = course("evaluate", folder)
    assert (status, out) == (1, "") and "were changed" in err


def test_training_again_resumes_and_restores_lost_weights(course, runs, digits):
    (runs / "lm" / "weights.safetensors").unlink()
    assert "the command that trained it restores it" in course("generate", runs / "lm", "one")[2]
    status, out, err = course("train", "lm", "--data", digits, "--out", runs / "lm", "--steps", 5)
    assert (status, out) == (0, "") and "Resuming after step 3" in err and "restored" in err
    assert course("generate", runs / "lm", "one")[0] == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fetch imagenet", "no data set 'imagenet'"),
        ("fetch ptb --to {digits}/x", "Cannot write"),
        ("lab {digits}", "is a file"),
        ("train bert --out x", "invalid choice"),
        ("train lm --out {runs}/x --steps 0", "--steps"),
        ("train lm --out {runs}/x --preset huge", "no preset 'huge'"),
        ("train lm --out {runs}/x --data {runs}/nothing.txt", "Cannot read"),
        ("train lm --out {runs}", "holds other files"),
        ("train lm --out {digits}", "is a file"),
        ("train lm --out {digits}/x", "digits.tsv"),
        ("train lm --out {runs}/x --lowercase", "--lowercase applies only to the files in --data"),
        ("train lm --out {runs}/x --data {digits} --reverse", "--reverse is for pairs"),
        ("train lm --out {runs}/x --data {digits} --header no", "--header is for pairs"),
        ("train attention --out {runs}/x --data {runs}/tiny.tsv", "too small to split"),
        ("train lm --out {runs}/x --data {runs}/tiny.tsv", "too small to split"),
        ("inspect {digits} --unit syllable", "word, char or space"),
        ("inspect {digits} --columns 1,9", "no column '9'"),
        ("inspect {digits} --learning-rate nan", "above 0"),
        ("evaluate {runs}/nothing", "not a saved model"),
        ("evaluate {runs}/lm --frobnicate", "--frobnicate"),
        ("evaluate {runs}/lm --beam 2", "for translators"),
        ("evaluate {runs}/lm --alpha 0", "for translators"),
        ("evaluate {runs}/lm --against {runs}/lm", "for translators"),
        ("evaluate {runs}/attention --cache", "for language models"),
        ("translate {runs}/attention --beam 5000", "from 1 to 1000;"),
        ("translate {runs}/attention --beam 0", "from 1 to 1000;"),
        ("generate {runs}/lm one --length 0", "from 1 up;"),
        ("generate {runs}/lm one --temperature 1e308", "from 0 to 1e+30"),
        ("train lm --out {runs}/x --cell lsmt", "--cell"),
        ("train lm --out {runs}/x --layers 0", "--layers"),
        ("train lm --out {runs}/x --width 100000", "--width"),
        ("train lm --out {runs}/y --data {digits} --width 8192 --layers 32", "lower --width"),
        ("train attention --out {runs}/x --width 255", "--width must be even"),
        ("inspect {digits} --dropout 1", "--dropout"),
        ("inspect {digits} --dropout nan", "--dropout"),
        ("train lm --out {runs}/x --from {runs}/attention", "is a translator"),
        ("train lm --out {runs}/x --from {runs}/nothing", "not a saved model"),
        ("train lm --out {runs}/x --from lm --width 64", "--width cannot go with --from"),
        ("train lm --out {runs}/x --from lm --data {digits} --unit char", "--unit cannot"),
        ("train lm --out {runs}/y --from lm --data {digits} --lowercase", "--lowercase cannot"),
        ("compare {runs}/lm {runs}/nothing", "not a saved model"),
        ("translate {runs}/attention --alpha nan", "from 0 to 5"),
        ("translate {runs}/attention --n-best 2", "needs --beam 2"),
        ("generate {runs}/lm one --temperature -1", "from 0 to"),
        ("translate {runs}/lm", "cannot translate"),
        ("translate {runs}/attention", "--encoding"),
        ("generate {runs}/attention one", "try translate"),
    ],
)
def test_a_mistake_gets_one_line(course, runs, digits, command, cause):
    load_ptb()  # so that no download adds lines
    words = [word.format(runs=runs, digits=digits) for word in command.split()]
    status, out, err = course(*words, stdin=b"\xd6\xd0\n")
    assert status != 0 and out == ""
    assert cause in err and err.count("\n") == 1
    assert not (runs / "x").exists()


def test_help_data_and_batching_load_neither_tensorflow_nor_optional_packages(python):
    script = "import sys, course_tools.cli, course_lib.planning, course_lib.batching; "
    script += "course_tools.cli.make_parser().format_help(); print(*sys.modules)"
    loaded = set(python("-c", script).stdout.split())
    assert "course_lib.batching" in loaded
    assert not loaded & {"tensorflow", "keras", "opencc", "regex", "filelock", "platformdirs"}


@pytest.mark.slow
@pytest.mark.parametrize("model", ["lm", "seq2seq", "attention"])
def test_a_book_model_trains_reloads_and_runs(course, digits, tmp_path, model):
    """At a small width. `benchmarks/book_translators.py` trains the full ones."""
    flags = ["--preset", "book", "--width", 16, "--steps", 20, "--data", digits]
    assert course("train", model, *flags, "--out", tmp_path)[0] == 0
    command = ["generate", tmp_path, "one"] if model == "lm" else ["translate", tmp_path]
    status, out, _ = course(*command, stdin=b"one two.\n")
    assert status == 0 and out.endswith("\n")
    size = len(read_lines(tmp_path / ("text.vocab" if model == "lm" else "target.vocab")))
    losses = compare(tmp_path).histories[str(tmp_path)].losses
    assert len(losses) == 20 and losses[0] == pytest.approx(math.log(size), abs=0.1)
    assert min(losses) < losses[0] - 0.2
