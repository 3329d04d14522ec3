"""Named architectures and recipes.

`quick` is the lessons'. `sprint` gives a usable model soonest, `reference` trains for an hour or
more, and `book` is the original's.
"""

from dataclasses import replace

from course_lib.arguments import require_positive
from course_lib.errors import CourseError
from course_lib.files import PathLike
from course_lib.planning.fine_tuning import conflict_with_from, fine_tuning_recipe
from course_lib.planning.network_flags import apply_network_flags
from course_lib.planning.recipe import Recipe, with_network

_QUICK_LM = Recipe(
    architecture="language_model",
    network={"width": 256, "embedding_dropout": 0.1, "output_dropout": 0.15},
    max_sizes=(10_000,),
    batch_size=64,
    length=20,
    steps=2178,  # three epochs of PTB
    optimizer="adam",
    learning_rate=0.008,
    fall=0.7,
    beta_2=0.99,
    weight_decay=0.1,
    clip=1.0,
    loss_per="token",
    unigram_bias=True,
    sampled=768,
    validate_every=726,
)
_QUICK_SEQ2SEQ = Recipe(
    architecture="translator",
    network={"width": 256, "embedding_dropout": 0.05, "output_dropout": 0.05},
    max_sizes=(10_000, 10_000),
    min_count=2,
    batch_size=96,
    length=30,
    longest=80,
    steps=1100,
    optimizer="adam",
    learning_rate=0.007,
    clip=1.0,
    loss_per="token",
    unigram_bias=True,
    label_smoothing=0.1,
    validate_every=275,
    checkpoint_every=100,
)

# The same networks. Runs this short do not overfit, so dropout would only slow them.
_SPRINT_LM = replace(
    _QUICK_LM, network={"width": 256}, steps=1452, learning_rate=0.01, fall=0.8, sampled=512
)
_SPRINT_SEQ2SEQ = replace(
    _QUICK_SEQ2SEQ, network={"width": 256}, steps=650, learning_rate=0.01, fall=0.7
)

_QUICK_TRANSFORMER = replace(
    _QUICK_SEQ2SEQ,
    architecture="transformer",
    network={"width": 192},
    optimizer="muon",
    learning_rate=0.008,
    fall=0.8,
    weight_decay=0.1,
)
_QUICK_GPT = replace(
    _QUICK_LM,
    architecture="gpt",
    network={"width": 224, "feed_forward": 448, "embedding_dropout": 0.1, "output_dropout": 0.1},
    batch_size=40,
    length=64,
    steps=1089,  # three epochs of PTB
    optimizer="muon",
    learning_rate=0.006,
    weight_decay=0.2,
    fall=0.8,
    validate_every=363,
    checkpoint_every=100,
)

_REFERENCE_LM = replace(
    _QUICK_LM,
    network={
        "width": 400,
        "embedding_dropout": 0.35,
        "output_dropout": 0.35,
        "locked_dropout": True,
        "word_dropout": 0.05,
        "weight_dropout": 0.25,
    },
    steps=21_780,  # 30 epochs of PTB
    learning_rate=0.004,
    fall=0.8,
    sampled=1000,
    sampled_until=21_054,
    validate_every=None,
)
_REFERENCE_SEQ2SEQ = replace(
    _QUICK_SEQ2SEQ,
    network={
        "width": 384,
        "encoder_width": 192,
        "embedding_dropout": 0.3,
        "output_dropout": 0.35,
        "word_dropout": 0.1,
        "weight_dropout": 0.2,
    },
    length=50,
    steps=12_000,
    learning_rate=0.004,
    fall=0.8,
    weight_decay=0.1,
    validate_every=None,
    checkpoint_every=200,
)
_REFERENCE_TRANSFORMER = replace(
    _QUICK_TRANSFORMER,
    network={
        "width": 256,
        "feed_forward": 512,
        "encoder_layers": 3,
        "embedding_dropout": 0.15,
        "output_dropout": 0.2,
    },
    subwords=4000,
    batch_size=256,
    length=50,
    steps=10_350,  # 50 epochs of Tatoeba
    learning_rate=0.004,
    weight_decay=0.2,
    renumbering=0.5,
    subword_sampling=0.05,
    validate_every=None,
)

_BOOK_LM = Recipe(
    architecture="language_model",
    network={
        "width": 300,
        "layers": 2,
        "embedding_dropout": 0.1,
        "output_dropout": 0.1,
        "init_range": 0.05,
    },
    max_sizes=(10_000,),
    batch_size=20,
    length=35,
    optimizer="sgd",
    learning_rate=1.0,
    clip=5.0,
    loss_per="row",
)
_BOOK_SEQ2SEQ = replace(
    _BOOK_LM,
    architecture="translator",
    network={
        "width": 1024,
        "decoder_layers": 2,
        "encoder_layers": 2,
        "encoder_width": 1024,
        "bidirectional": False,
        "normalise": False,
        "embedding_dropout": 0.2,
        "init_range": 0.05,
    },
    max_sizes=(10_000, 4_000),
    batch_size=100,
    length=50,
)

PRESETS = {
    "quick": {
        "lm": _QUICK_LM,
        "seq2seq": _QUICK_SEQ2SEQ,
        "attention": with_network(_QUICK_SEQ2SEQ, attention="dot"),
        "transformer": _QUICK_TRANSFORMER,
        "gpt": _QUICK_GPT,
    },
    "sprint": {
        "lm": _SPRINT_LM,
        "seq2seq": _SPRINT_SEQ2SEQ,
        "attention": with_network(_SPRINT_SEQ2SEQ, attention="dot"),
    },
    "reference": {
        "lm": _REFERENCE_LM,
        "seq2seq": _REFERENCE_SEQ2SEQ,
        "attention": with_network(_REFERENCE_SEQ2SEQ, attention="dot"),
        "transformer": _REFERENCE_TRANSFORMER,
    },
    "book": {
        "lm": _BOOK_LM,
        "seq2seq": _BOOK_SEQ2SEQ,
        "attention": with_network(
            _BOOK_SEQ2SEQ,
            encoder_layers=1,
            bidirectional=True,
            hand_over=False,
            attention="additive",
            input_feeding=True,
        ),
    },
}


def preset(
    model: str,
    name: str = "quick",
    *,
    batch_size: int | None = None,
    max_length: int | None = None,
    vocab_size: int | None = None,
    learning_rate: float | None = None,
    cell: str | None = None,
    width: int | None = None,
    layers: int | None = None,
    dropout: float | None = None,
    start_from: PathLike | None = None,
    heads: int | None = None,
) -> Recipe:
    """The recipe `name` for "lm", "seq2seq", "attention", "transformer" or "gpt".

    The options are the flags of `course train`. `start_from` is `--from`: the folder or the name
    of a model to fine-tune, whose architecture and tokenisers are kept.
    """
    if name not in PRESETS:
        raise CourseError(f"There is no preset {name!r}; choose from {', '.join(PRESETS)}.")
    if model not in PRESETS[name]:
        if others := [other for other in PRESETS if model in PRESETS[other]]:
            raise CourseError(f"{model} has no preset {name}; choose from {', '.join(others)}.")
        raise CourseError(f"There is no model {model!r}; choose from {', '.join(PRESETS[name])}.")
    recipe = PRESETS[name][model]
    if start_from is not None:
        fixed = {"--cell": cell, "--width": width, "--layers": layers, "--heads": heads}
        fixed["--vocab-size"] = vocab_size
        for flag, value in fixed.items():
            if value is not None:
                raise conflict_with_from(flag)
        recipe = fine_tuning_recipe(recipe, start_from)
    if batch_size is not None:
        recipe = replace(recipe, batch_size=batch_size)
    if max_length is not None:
        require_positive(max_length=max_length)
        recipe = replace(recipe, length=max_length, longest=None)
    if vocab_size is not None:
        recipe = replace(recipe, max_sizes=(vocab_size,) * len(recipe.sides), subwords=vocab_size)
    if learning_rate is not None:
        recipe = replace(recipe, learning_rate=learning_rate)
    window = max_length if start_from is None else None  # a trained GPT keeps its own
    return apply_network_flags(
        recipe, cell=cell, width=width, layers=layers, heads=heads, dropout=dropout, window=window
    )
