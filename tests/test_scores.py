"""Bootstrap intervals, the paired test, and the neural cache."""

import json

import numpy as np
import pytest

from course_lib import CourseError
from course_lib.data import Tokeniser, write_lines
from course_lib.training import bootstrap_translations, score_translations
from course_lib.training.scoring.neural_cache import Window, perplexities

RANDOM = np.random.default_rng(0)
SENTENCES = RANDOM.integers(50, size=(200, 9))


def spoiled(share, seed=0):
    wrong = np.random.default_rng(seed).random(SENTENCES.shape) < share
    return [" ".join(f"w{i}" for i in row) for row in np.where(wrong, 99, SENTENCES)]


REFERENCES = [[text] for text in spoiled(0)]


def test_a_real_gain_is_significant_and_luck_is_not():
    systems = [spoiled(0.2), spoiled(0.3, 1), spoiled(0.2, 2), spoiled(0.2)]
    first, worse, lucky, same = bootstrap_translations(systems, REFERENCES, Tokeniser())
    assert first["bleu"] == score_translations(systems[0], REFERENCES, Tokeniser())["bleu"]
    assert "bleu_p" not in first and "bs:1000" in first["signature"]
    assert worse["bleu_p"] < 0.01 < 0.05 < lucky["bleu_p"] < same["bleu_p"] == 1


def test_a_quarter_of_the_sentences_doubles_the_margin():
    whole, part = (bootstrap_translations([spoiled(0.2)[:n]], REFERENCES[:n])[0] for n in (200, 50))
    for name in ("bleu_margin", "chrf_margin"):
        assert part[name] / whole[name] == pytest.approx(2, abs=0.5)


def test_the_sacrebleu_command_gives_the_same_interval_and_p_value(python, tmp_path):
    texts = [spoiled(0), spoiled(0.2), spoiled(0.22, 1)]
    for name, lines in zip("rab", texts, strict=True):
        write_lines(tmp_path / name, lines)
    printed = python(
        "-m", "sacrebleu", "r", "-i", "a", "b", "--paired-bs", "-f", "json", cwd=tmp_path
    )
    theirs = json.loads(printed.stdout)[1]["BLEU"]
    ours = bootstrap_translations(texts[1:], REFERENCES, Tokeniser())[1]
    assert [ours["bleu"], ours["bleu_margin"], ours["bleu_p"]] == pytest.approx(
        [theirs["score"], theirs["ci"], theirs["p_value"]]
    )


def test_three_sentences_cannot_be_significant():
    _, worse = bootstrap_translations([spoiled(0)[:3], spoiled(0.9)[:3]], REFERENCES[:3])
    assert worse["bleu_p"] >= 0.25 <= worse["chrf_p"]


@pytest.mark.parametrize(
    "text", ["我們喜歡這隻貓。", "我们喜欢這隻貓。", "東京の図書館で勉強します。"]
)
def test_a_perfect_translation_scores_100_in_any_script(text):
    scores = score_translations([text], [[text]])
    assert scores["bleu"] == pytest.approx(100) == scores["chrf"]


@pytest.mark.parametrize("space", [" ", ""])
def test_lists_of_tokens_are_refused(space):
    tokens = ["the", "cat", "sat", "down"] if space else ["我们", "喜欢", "猫", "。"]
    text = space.join(tokens)
    for output, group in [(text, tokens), (text, [tokens]), (tokens, [text]), (tokens, [tokens])]:
        with pytest.raises(CourseError, match="list of tokens"):
            score_translations([output], [group])


def test_several_short_references_are_not_taken_for_tokens():
    for output, group in [("很好", ["好", "很好"]), ("big big", ["big", "large", "huge"])]:
        assert score_translations([output], [group])["chrf"] > 50


@pytest.mark.parametrize("window", [1, 7, 40])
def test_the_cache_votes_among_earlier_targets_only(window):
    random = np.random.default_rng(0)
    text = Window(
        random.normal(size=(40, 3)), random.integers(4, size=40), random.uniform(1, 3, 40)
    )
    unit, p = text.features / np.linalg.norm(text.features, axis=1)[:, None], np.exp(-text.losses)
    for t in range(1, 40):
        votes = {i: np.exp(2 * unit[i] @ unit[t]) for i in range(max(0, t - 5), t)}
        right = sum(vote for i, vote in votes.items() if text.targets[i] == text.targets[t])
        p[t] = 0.7 * p[t] + 0.3 * right / sum(votes.values())
    windows = [Window(*(part[i : i + window] for part in text)) for i in range(0, 40, window)]
    wanted = np.exp([text.losses.mean(), -np.log(p).mean()])
    assert perplexities(windows, 5, 2.0, 0.3) == pytest.approx(wanted)
