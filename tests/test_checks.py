"""The exercise checks: which answers they accept, and what they say about the others."""

import importlib
import runpy
import zipfile
from collections import Counter
from pathlib import Path

import nbformat
import numpy as np
import pytest
from answers import RIGHT, WRONG

from course_lib.classroom.checks import check, examine, failing_arguments, judge
from course_lib.classroom.checks.exercise import Exercise
from course_lib.errors import CourseError
from course_tools.marking.scheme import stubs

TESTS = Path(__file__).parent
LESSONS = list(filter(str.isdecimal, stubs()))
NAMES = [f"{lesson}.{name}" for lesson in LESSONS for name in stubs()[lesson]]
for number in LESSONS:
    importlib.import_module(f"answers.lesson{number}")


def test_every_exercise_has_answers_of_both_kinds():
    wrong, right = (Counter(name for name, _ in answers) for answers in (WRONG, RIGHT))
    assert set(wrong) == set(right) == set(NAMES)
    assert min(wrong.values()) >= 4 and min(right.values()) >= 2


@pytest.mark.parametrize("name", NAMES)
def test_no_wrong_answer_passes_and_every_right_one_does(name):
    def verdicts(answers):
        return {label: judge(name, f) for (owner, label), f in answers.items() if owner == name}

    assert not [label for label, v in verdicts(WRONG).items() if v.status == "correct"]
    assert not {label: v for label, v in verdicts(RIGHT).items() if v.status != "correct"}


@pytest.mark.parametrize("archive", sorted(TESTS.glob("releases/*/lessons.zip")))
def test_released_solutions_pass_and_released_stubs_print_what_they_did(archive, tmp_path, capsys):
    with zipfile.ZipFile(archive) as lessons:
        lessons.extractall(tmp_path)
    tried = 0
    for path in tmp_path.glob("*.ipynb"):
        solutions = runpy.run_path(tmp_path / "solutions" / f"{path.stem}.py")
        for cell in nbformat.read(path, 4).cells:
            if cell.id.startswith("exercise-"):
                function = cell.id.removeprefix("exercise-")
                name, tried = f"{path.name[:2]}.{function}", tried + 1
                assert judge(name, solutions[function]) == ("correct", ""), name
                exec(cell.source, scope := {"np": np})
                assert check(name, scope[function]) is None
                planted = "NotImplementedError" not in cell.source
                ending = " The planted bug is still there." * planted
                assert capsys.readouterr().out == f"{name}: not attempted.{ending}\n"
    assert tried >= 64


def test_the_smallest_failing_arguments_are_named_and_can_be_fetched(capsys):
    def count_weights(inputs, width, outputs):
        return inputs * width + width * width + width * outputs + outputs

    check("01.count_weights", count_weights)
    shown = capsys.readouterr().out
    assert "is 4 instead of 5" in shown
    assert "    inputs = 1\n    width = 1\n    outputs = 1\n" in shown
    importing, calling = (line.strip() for line in shown.splitlines()[-2:])
    exec(importing, scope := {"count_weights": count_weights})
    assert eval(calling, scope) == 4


def test_fetched_arguments_are_a_new_copy_each_time():
    check("00.sentence_means", lambda x: x.sum(1))
    failing_arguments("00.sentence_means")[0].fill(99)
    assert 99 not in failing_arguments("00.sentence_means")[0]
    with pytest.raises(CourseError, match="Run its check first"):
        failing_arguments("00.nothing")


def test_an_exception_gives_its_line_and_the_arguments():
    def sentence_means(x):
        means = x.mean(1)
        return means + 0 * np.take(x, 1, axis=1)

    feedback = examine("00.sentence_means", sentence_means).feedback
    line = sentence_means.__code__.co_firstlineno + 2
    assert "IndexError" in feedback and "x = array([[[" in feedback
    assert f"in sentence_means, at line {line}:\n    return means + 0 * np.take(" in feedback


def test_what_an_answer_prints_is_shown_once_for_the_failing_trial(capsys):
    check("01.count_weights", lambda *sizes: print("sizes", sizes))
    shown = capsys.readouterr().out
    assert shown.count("sizes (") == 1 and "sizes (1, 1, 1)" in shown and "`return`" in shown


@pytest.mark.parametrize(
    ("name", "label", "said", "unsaid"),
    [
        ("01.delay_line", "identity", "always 0", "transpose"),
        ("01.delay_line", "transposed", "transpose", "always 0"),
        ("01.delay_line", "row_output", "(1, 2). With your W_h, (2, 1) was expected", "matmul"),
        ("12.coverage", "squeezed", "an array of shape (1, 1) was expected", "raised"),
        ("06.shuffled_batches", "with_replacement", "exactly once", "planted"),
        ("05.consume", "only_value_errors", "there was no join", "planted"),
        ("09.masked_perplexity", "counts_nonzero", "a loss of 0", "close"),
        ("09.loss_gradient", "bare_exp", "overflows", "close"),
        ("12.causal_attention", "zero_means_hidden", "Mask by position", "close"),
        ("11.lowest_loss", "one_too_many", "instead of", "close"),
        ("00.softmax", "in_place", "it changes `z`", "instead of"),
        ("02.forget_bias", "rounded", "the tolerance is 0.00001 plus 0.01%", "raised"),
    ],
)
def test_the_feedback_is_true_of_the_answer(name, label, said, unsaid):
    feedback = examine(name, WRONG[name, label]).feedback
    assert said in feedback and unsaid not in feedback


def test_a_hint_is_still_given_when_there_is_a_second_smaller_mistake():
    def no_smoothing_and_bare_exp(z, labels, _):
        return np.exp(z) / np.exp(z).sum(1, keepdims=True) - np.eye(z.shape[1])[labels]

    assert judge("09.loss_gradient", no_smoothing_and_bare_exp).hint.endswith("the smoothing.")


def test_a_near_miss_prints_two_numbers_that_differ():
    hint = judge("00.softmax", lambda z: RIGHT["00.softmax", "logaddexp"](z).round(4)).hint
    got, wanted = hint.splitlines()[0].rstrip(".").partition(" is ")[2].split(" instead of ")
    assert 1e-5 < abs(float(got) - float(wanted)) < 1e-4 and "tolerance" in hint


@pytest.mark.parametrize("name", NAMES)
def test_a_result_of_the_wrong_kind_never_shows_an_error_of_the_check(name):
    for result in ["text", {"a": 1}, np.zeros((2, 7, 9)), [[1, 2], [3]], (None, None, None)]:
        verdict = judge(name, lambda *_, result=result: result)
        assert verdict.status == "not yet" and "It raised" not in verdict.hint, verdict.hint


def test_a_teachers_own_exercise_keeps_its_inputs_private():
    private = Exercise(lambda r: (int(r.integers(7770, 7780)),), lambda n: n % 2, {"Odd.": abs})
    assert private.judge(lambda n: n & 1) == ("correct", "")
    assert private.judge(abs) == ("not yet", "Odd.")
    for answer in [lambda n: 2, lambda n: print(n), lambda n: [][n]]:
        status, hint = private.judge(answer)
        assert status == "not yet" and "777" not in hint
