SMALL_SETTINGS = {"STEPS": 60}
SMALL_RESULT = r"GRU: [23]\.\d+ bits"
SECRET = "d_g * (m + 1), d_g * (a + 1)"
MISTAKES = [
    ("cell_forward", "a * m + a + m", "a + m"),
    ("cell_forward", '(r * h) @ p["W_hg"]', 'r * (h @ p["W_hg"])'),
    ("cell_forward", "u * h + (1 - u) * g", "u * g + (1 - u) * h"),
    ("cell_backward", "d_g * (m + 1)", "d_g * m"),
    ("cell_backward", "(h - g)", "h"),
    ("cell_backward", "d_new * u + d_rh * r", "d_new * u"),
    ("mean_bits", " * np.log(2)", ""),
    ("mean_bits", "logits - logits.max(-1, keepdims=True)", "logits"),
    ("mean_bits", "one_hot) / scale", "one_hot) / targets.size"),
    ("through_time", 'np.add.at(gradients["E"], ids, d_x)', 'gradients["E"][ids] += d_x'),
    ("through_time", "states[t], d_h", "states[t + 1], d_h"),
    ("through_time", "d_h + d_outputs[:, t]", "d_outputs[:, t]"),
    ("adam_update", "decay * w if w.ndim == 2 else 0", "decay * w"),
    ("adam_update", "0.9 ** (t + 1)", "0.9"),
    ("adam_update", "new_p, m, v = {}", "new_p, m, v = p"),
    ("adam_update", "np.sqrt(square) + 1e-8", "np.sqrt(square + 1e-8)"),
    ("sample_ids", "relative < min_p", "relative / relative.sum() < min(min_p, 0.2)"),
    ("sample_ids", "list(prompt)", "prompt[-1:]"),
    ("sample_ids", "random.choice", "np.random.choice"),
    ("learn_batch", "max(1.0, norm)", "norm"),
    ("learn_batch", "g / max(1.0, norm)", "g / max(1.0, np.linalg.norm(g))"),
]
