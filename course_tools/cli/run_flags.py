"""The flags that `train` and `inspect` share, and the recipe and corpus that they stand for."""

import argparse
from typing import Any

from course_lib.errors import CourseError
from course_lib.limits import MAX_LAYERS, MAX_WIDTH
from course_tools.cli import flags
from course_tools.cli.flags import positive, whole

MODELS = ["lm", "seq2seq", "attention", "transformer", "gpt"]
_RECIPE = ["batch_size", "max_length", "vocab_size", "learning_rate", "start_from"]
_RECIPE += ["cell", "width", "layers", "heads", "dropout"]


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


def recipe_and_corpus(args: argparse.Namespace) -> tuple[Any, Any]:
    from course_lib.data import Corpus
    from course_lib.data.reading.options import PREPARING, READING
    from course_lib.data.subwords import LEAST_SIZE
    from course_lib.planning import preset

    if args.start_from and args.unit:
        raise CourseError("--unit cannot go with --from, which keeps the model's tokenisers.")
    recipe = preset(args.model, args.preset, **{name: getattr(args, name) for name in _RECIPE})
    parallel, names = len(recipe.sides) == 2, READING + PREPARING
    if not args.data:  # these also apply to the course's own corpora
        names = [name for name in names if name not in ["unit", "reverse" * parallel]]
    options = flags.file_options(args, names)
    if args.data:
        if recipe.subwords >= LEAST_SIZE:  # a smaller --vocab-size can only mean words
            options.setdefault("unit", "auto" if args.vocab or args.start_from else recipe.own_unit)
        return recipe, Corpus.from_files(*args.data, parallel=parallel, **options)
    corpus = Corpus.named("tatoeba" + "-reversed" * args.reverse if parallel else "ptb")
    units = [recipe.english_unit, "auto"][: len(recipe.sides)]
    return recipe, corpus.with_unit(args.unit or ",".join(units[::-1] if args.reverse else units))
