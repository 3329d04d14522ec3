"""Checks for lesson 20. This file contains the answers."""

from functools import partial

import numpy as np

from course_lib.classroom.checks.arrays import sizes, small
from course_lib.classroom.checks.exercise import Exercise, faulty


def _shares(z: np.ndarray, fault: str = "") -> np.ndarray:
    shares = np.zeros((len(z), len(z)))
    for t in range(len(z)):
        for s in range(t + 1):
            between = z[s + (fault != "own") : t + (fault != "last")]
            shares[t, s] = (1 if fault == "z" else z[s]) * np.prod(1 - between)
    return shares.T if fault == "T" else shares


def _scan(a: np.ndarray, b: np.ndarray, fault: str = "") -> np.ndarray:
    a, b, d = a.copy(), b.copy(), 1
    while d < (len(a) / 2 if fault == "rounds" else len(a)):
        combined = a[d:] * a[:-d]
        b[d:] = b[d:] + (combined if fault == "order" else a[d:]) * b[:-d]
        a[d:] = a[d:] if fault == "a" else combined
        d *= 2
    return b


def _loop(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    states = [0.0]
    for a_t, b_t in zip(a, b, strict=True):
        states.append(a_t * states[-1] + b_t)
    return np.array(states[1:])


def _fading(
    q: np.ndarray, k: np.ndarray, v: np.ndarray, keep: float, fault: str = ""
) -> np.ndarray:
    if fault == "future":
        distances = np.subtract.outer(*[np.arange(len(q), dtype=float)] * 2)
        return q @ k.T * keep**distances * (distances >= 0) @ v
    state, rows = np.zeros((k.shape[1], v.shape[1])), []
    for query, key, value in zip(q, k, v, strict=True):
        old = state
        state = (1 if fault == "keep" else keep) * old + np.outer(key, value)
        state = keep * (old + np.outer(key, value)) if fault == "new" else state
        rows.append(query @ (keep * old if fault == "itself" else state))
    return np.array(rows)


def _tiny_fading(random: np.random.Generator) -> tuple:
    time, width, other = sizes(random, 3)
    keep = float(random.choice([0, 0.5, 1]))
    return *small(random, 2, time, width), small(random, time, other), keep


def _delta(state: np.ndarray, key: np.ndarray, value: np.ndarray, fault: str = "") -> np.ndarray:
    old = 0 if fault == "add" else key @ state
    change = np.outer(key, value - old)
    return {"replace": np.outer(key, value), "sign": state - change}.get(fault, state + change)


def _unit(random: np.random.Generator, size: int) -> np.ndarray:
    return (vector := random.normal(size=size)) / np.linalg.norm(vector)


def _tiny_state(random: np.random.Generator) -> tuple:
    width, other = sizes(random, 2)
    return small(random, width, other), np.eye(width)[random.integers(width)], small(random, other)


EXERCISES = {
    "candidate_shares": Exercise(
        inputs=lambda r: (r.uniform(0.1, 0.9, 5),),
        edges=lambda r: (r.choice([0, 0.5, 1], sizes(r, 1, most=4)),),
        reference=_shares,
        mistakes=faulty(
            _shares,
            {
                "own": "The candidate of time s is not multiplied by 1 - z[s], only by later ones.",
                "last": "The product must include the factor 1 - z[t] of the last time step.",
                "z": "Each candidate enters the hidden state multiplied by its own z[s].",
                "T": "Yours is transposed. The row is the hidden state's time.",
            },
        ),
    ),
    "doubling_scan": Exercise(
        inputs=lambda r: (r.uniform(0.5, 1, 11), r.normal(size=11)),
        edges=lambda r: (r.choice([0, 0.5, 1], n := sizes(r, 1, most=5)), small(r, *n)),
        reference=_loop,
        planted=partial(_scan, fault="order"),
        mistakes=faulty(
            _scan,
            {
                "a": "`a` must be combined too, but only after `b` has used its old value.",
                "rounds": "The last round is missing, so late positions miss the earliest inputs.",
            },
        ),
    ),
    "fading_attention": Exercise(
        inputs=lambda r: (*r.normal(size=(2, 5, 3)), r.normal(size=(5, 4)), r.uniform(0.3, 0.9)),
        edges=_tiny_fading,
        reference=_fading,
        mistakes=faulty(
            _fading,
            {
                "keep": "Nothing fades. A pair that is n time steps old needs `keep ** n`.",
                "new": "The newest pair has not faded yet: its factor is `keep ** 0`.",
                "itself": "A position reads its own pair too.",
                "future": "0 to a negative power is infinite, and a mask of 0 times that is nan.",
            },
        ),
    ),
    "overwrite": Exercise(
        inputs=lambda r: (r.normal(size=(4, 3)), _unit(r, 4), r.normal(size=3)),
        edges=_tiny_state,
        reference=_delta,
        mistakes=faulty(
            _delta,
            {
                "add": "The key's old value is still there. Add only the difference from it.",
                "replace": "That forgets the other keys. Add a change to the old state.",
                "sign": "Your change has the wrong sign.",
            },
        ),
    ),
}
