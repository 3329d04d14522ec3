"""The flags that `train` and `inspect` share, and the recipe and corpus that they stand for."""

import argparse
from typing import TYPE_CHECKING

from course_lib.errors import CourseError
from course_lib.limits import MAX_LAYERS, MAX_WIDTH
from course_tools.cli import flags
from course_tools.cli.flags import positive, whole

if TYPE_CHECKING:
    from course_lib.data import Corpus
    from course_lib.planning import Recipe

MODELS = ["lm", "seq2seq", "attention", "transformer", "gpt"]


def add_run_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_reading(parser)

    add = parser.add_argument_group("preparing your text").add_argument
    add("--valid", nargs="+", metavar="FILE", help="validation text (default: split off)")
    add("--test", nargs="+", metavar="FILE", help="test text (default: split off)")
    add("--vocab", nargs="+", metavar="FILE", help="vocabulary files; the text may then be ids")
    add("--unit", help="subword, word, char or space; for two that differ, as in subword,char")
    add("--lowercase", action="store_true", help="lower-case all text, and score it so")
    add("--simplify", action="store_true", help="make Traditional Chinese Simplified")

    add = parser.add_argument_group("the network (default: the preset's)").add_argument
    add("--cell", choices=["rnn", "gru", "lstm"], help="the kind of recurrent layer")
    add("--width", type=whole(1, MAX_WIDTH), metavar="N", help="of the embeddings and the states")
    add("--layers", type=whole(1, MAX_LAYERS), metavar="N", help="in the encoder and the decoder")
    add("--heads", type=whole(1, MAX_WIDTH), metavar="N", help="of a transformer or a gpt")
    add("--dropout", type=float, metavar="P", help="on the embeddings and the outputs")
    about = "fine-tune a saved or shipped model, with its architecture and tokenisers"
    add("--from", dest="start_from", metavar="MODEL", help=about)

    add = parser.add_argument_group("the recipe").add_argument
    add("--preset", default="quick", help="quick (the default), sprint, reference or book")
    add("--steps", type=whole(1), metavar="N", help="stop after step N")
    add("--batch-size", type=whole(1), metavar="N", help="rows in a batch")
    add("--max-length", type=whole(2), metavar="N", help="ids in a sentence, or in a window")
    add("--vocab-size", type=whole(4), metavar="N", help="the most tokens on each side")
    add("--learning-rate", type=positive, metavar="RATE", help="the highest of the schedule")


def recipe_and_corpus(args: argparse.Namespace) -> tuple["Recipe", "Corpus"]:
    """Make the recipe that the flags ask for, and read the corpus to train it on."""
    from course_lib.planning import preset

    if args.start_from and args.unit:
        raise CourseError("--unit cannot go with --from, which keeps the model's tokenisers.")
    recipe = preset(
        args.model,
        args.preset,
        batch_size=args.batch_size,
        max_length=args.max_length,
        vocab_size=args.vocab_size,
        learning_rate=args.learning_rate,
        start_from=args.start_from,
        cell=args.cell,
        width=args.width,
        layers=args.layers,
        heads=args.heads,
        dropout=args.dropout,
    )
    corpus = _own_corpus(args, recipe) if args.data else _course_corpus(args, recipe)
    return recipe, corpus


def _own_corpus(args: argparse.Namespace, recipe: "Recipe") -> "Corpus":
    """The files in --data."""
    from course_lib.data import Corpus
    from course_lib.data.reading.options import PREPARING, READING

    options = flags.file_options(args, READING + PREPARING)
    return Corpus.from_files(*args.data, parallel=len(recipe.sides) == 2, **options)


def _course_corpus(args: argparse.Namespace, recipe: "Recipe") -> "Corpus":
    """PTB for a language model, and Tatoeba for a translator."""
    from course_lib.data import Corpus
    from course_lib.data.reading.options import PREPARING, READING

    translates = len(recipe.sides) == 2
    allowed = {"unit", "reverse"} if translates else {"unit"}
    flags.file_options(args, {*READING, *PREPARING} - allowed)  # refuses any that is set
    pairs = "tatoeba-reversed" if args.reverse else "tatoeba"
    corpus = Corpus.named(pairs if translates else "ptb")
    return corpus.with_unit(args.unit) if args.unit else corpus
