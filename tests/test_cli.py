import io
import json
import math
import sys

import pytest
from safetensors import safe_open

from course_lib.cli import main
from course_lib.data import load_ptb, load_tatoeba, read_lines, write_lines
from course_lib.training import score_translations


@pytest.fixture
def course(capsys, monkeypatch):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def runs(digits, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for model, steps in [("lm", "3"), ("attention", "40")]:
        assert not main(
            ["train", model, f"--data={digits}", f"--out={folder / model}", "--steps", steps]
        )
    return folder


def test_translate_keeps_lines_in_place_and_names_unknown_words(course, runs):
    status, out, err = course("translate", runs / "attention", stdin=b"One two.\r\n\r\nZebra one.")
    assert status == 0 and [bool(line) for line in out.split("\n")] == [True, False, True, False]
    assert "'zebra'" in err
    assert course("translate", runs / "attention") == (0, "", "")


def test_evaluate_scores_what_translate_prints(course, runs):
    sources, targets = (runs / "attention" / f"test.{side}.txt" for side in ("source", "target"))
    references = dict(zip(read_lines(sources), read_lines(targets), strict=True))
    printed = course("translate", runs / "attention", stdin="\n".join(references).encode())[1]
    wanted = score_translations(printed.splitlines(), [[text] for text in references.values()])
    scores = json.loads(course("evaluate", runs / "attention", "--json")[1])
    assert list(scores) == ["parameters", "bleu", "chrf", "signature"]
    assert scores["bleu"] == wanted["bleu"] > 0 and "tok:zh" in scores["signature"]


def test_generate_and_evaluate_a_language_model(course, runs):
    first, again = (course("generate", runs / "lm", "one zebra", "--seed", 1) for _ in "12")
    assert first == again and first[1].startswith("one zebra") and "'zebra'" in first[2]
    assert course("evaluate", runs / "lm")[1].split()[::2] == ["parameters", "perplexity"]


def test_training_again_resumes(course, runs, digits):
    status, out, err = course("train", "lm", "--data", digits, "--out", runs / "lm", "--steps", 5)
    assert (status, out) == (0, "") and "Resuming after step 3" in err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fetch imagenet", "no data set 'imagenet'"),
        ("fetch ptb --to {digits}/x", "Cannot write"),
        ("lab {digits}", "is a file"),
        ("train gpt --out x", "invalid choice"),
        ("train lm --out {runs}/x --steps 0", "--steps"),
        ("train lm --out {runs}/x --preset huge", "no preset 'huge'"),
        ("train lm --out {runs}/x --data {runs}/nothing.txt", "Cannot read"),
        ("train lm --out {runs}/x --data {digits} {digits}", "one text file"),
        ("train lm --out {runs}", "holds other files"),
        ("train lm --out {digits}", "is a file"),
        ("train lm --out {digits}/x", "digits.tsv"),
        ("evaluate {runs}/nothing", "not a saved model"),
        ("evaluate {runs}/lm --frobnicate", "--frobnicate"),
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
    script = "import sys, course_lib.cli, course_lib.data, course_lib.batching; "
    script += "course_lib.cli._parser().format_help(); print(*sys.modules)"
    loaded = set(python("-c", script).stdout.split())
    assert "course_lib.batching" in loaded
    assert not loaded & {"tensorflow", "keras", "opencc", "regex", "filelock", "platformdirs"}


@pytest.mark.parametrize("model", ["lm", "seq2seq", "attention"])
def test_a_book_model_trains_20_steps_reloads_and_runs(python, tmp_path, model):
    """At full width, on short examples from the real corpora. Each run has its own process."""
    if model == "lm":
        write_lines(tmp_path / "data", load_ptb().valid[:1000])
    else:
        pairs = [pair for part in vars(load_tatoeba()).values() for pair in part]
        short = [pair for pair in pairs if len(pair[0]) < 16 and len(pair[1]) < 5]
        write_lines(tmp_path / "data", map("\t".join, short))
    script = f"""
import sys; from course_lib.cli import main
assert not main('train {model} --preset book --steps 20 --data data --out run'.split())
assert not main(['generate', 'run', 'the'] if '{model}' == 'lm' else ['translate', 'run'])
"""
    result = python("-c", script, stdin="I see.\n", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "step    20" in result.stderr and result.stdout.endswith("\n")
    size = len(read_lines(tmp_path / "run" / ("text.vocab" if model == "lm" else "target.vocab")))
    with safe_open(tmp_path / "run" / "checkpoint.safetensors", "numpy") as checkpoint:
        losses = json.loads(checkpoint.metadata()["notes"])["losses"]
    assert len(losses) == 20 and losses[0] == pytest.approx(math.log(size), abs=0.1)
    assert min(losses) < losses[0]
    for large in tmp_path.glob("run/*.safetensors"):
        large.unlink()
