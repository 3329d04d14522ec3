import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import CourseError
from course_lib.models import KneserNey

IDS = st.integers(0, 3)


@given(
    st.lists(IDS, min_size=4, max_size=80), st.lists(IDS, min_size=1, max_size=6), st.integers(1, 4)
)
def test_every_context_gets_a_distribution_with_no_zero(text, context, order):
    model = KneserNey(text, 5, order)
    p = [model.probabilities([*context, word])[-1] for word in range(5)]
    assert min(p) > 0 and sum(p) == pytest.approx(1)


def test_a_word_with_one_predecessor_is_a_poor_guess_elsewhere():
    san, francisco, roaming = 0, 1, 2
    text = [san, francisco] * 9 + [3, roaming, 4, roaming, 5, roaming]
    model = KneserNey(text, 7, order=2)
    assert model.probabilities([6, roaming]) > model.probabilities([6, francisco])
    assert model.probabilities([san, francisco]) > 0.8


@pytest.mark.parametrize(("ids", "reason"), [([], "too short"), (np.arange(9), "from 0 to 4")])
def test_bad_input(ids, reason):
    with pytest.raises(CourseError, match=reason):
        KneserNey(ids, 5)
