"""The arguments of the `course` command."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

MODELS = ["lm", "seq2seq", "attention"]
# Flags that go to `read_pairs`, and those that go with them to `Corpus.from_files`.
READING = ["encoding", "separator", "header", "columns", "keep_quotes", "reverse"]
PREPARING = ["valid", "test", "vocab", "unit", "lowercase", "simplify"]
RECIPE = ["batch_size", "max_length", "vocab_size", "learning_rate"]  # and these to `preset`


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="course", description="A hands-on course on sequence models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")

    def command(name: str, summary: str, usage: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, usage=usage)

    command(
        "lab",
        "Copy missing lessons to FOLDER (default: workspace) and open them in JupyterLab.",
        usage="course lab [FOLDER] [Jupyter's flags]",
    )

    command("doctor", "Check versions, memory, data, the font and the GPU.")

    add = command("grade", "Mark submitted notebooks. This runs the students' code.").add_argument
    add("folder", type=Path, metavar="FOLDER", help="searched at every depth")
    add(
        "--out", type=Path, required=True, metavar="CSV", help="feedback goes in a folder beside it"
    )
    add("--checks", type=Path, metavar="FILE.py", help="private checks of your own")
    add("--timeout", type=_positive, default=60, metavar="SECONDS", help="per answer (default: 60)")
    add("--jobs", type=_whole(1), default=0, metavar="N", help="default: one per core, up to 4")

    add = command("links", "Print Binder and nbgitpuller links for each lesson.").add_argument
    add("repository", metavar="REPO_URL", help="your own public copy of the course")
    add("--ref", required=True, metavar="TAG", help="a tag, or a branch")
    add("--hub", metavar="URL", help="your JupyterHub, for nbgitpuller (default: Binder)")

    add = command("fetch", "Download data sets.").add_argument
    add("names", nargs="*", metavar="NAME", help="mnist, ptb, tatoeba (the default), or ted")
    add("--to", metavar="FOLDER", help="write a folder that can serve as a mirror")

    add = command("convert", "Convert an IDX file, plain or gzipped, to .npy.").add_argument
    add("idx", metavar="IDX")
    add("out", metavar="OUT.npy")
    add("--dtype", metavar="T", help="such as float32 (default: the file's own)")
    add("--scale", action="store_true", help="divide by the type's largest value: 255 for bytes")

    inspect = command("inspect", "Show what training would make of your own text.")
    add = inspect.add_argument
    add("data", nargs="+", metavar="FILE", help="one table of pairs, or two aligned files")
    add("--model", choices=MODELS, default="attention", help="lm reads plain text")

    train = command("train", "Train a model. Run the same command again to resume.")
    add = train.add_argument
    add("model", choices=MODELS)
    add("--out", required=True, metavar="FOLDER", help="where the model is saved")
    add("--device", choices=["auto", "cpu", "gpu"], default="auto", help="auto: a GPU if any")

    evaluate = command("evaluate", "Score a model on its test set, or on the files given.")
    about = "a second translator, to compare by a paired bootstrap test"
    evaluate.add_argument("--against", metavar="MODEL", help=about)
    about = "also score a language model with a neural cache, which adapts to the test text"
    evaluate.add_argument("--cache", action="store_true", help=about)
    generate = command("generate", "Continue a prompt with a language model.")
    translate = command("translate", "Translate the lines of standard input.")
    translate.add_argument("--encoding", help="of the input (default: UTF-8)")
    about = "print N rows of line number, score and translation for each line"
    translate.add_argument("--n-best", type=_whole(1), metavar="N", help=about)
    for add in (evaluate.add_argument, translate.add_argument):
        add("--beam", type=_whole(1), default=1, metavar="K", help="default: 1, which is greedy")
        add(
            "--alpha", type=float, default=1.0, help="divide scores by length ** ALPHA (default: 1)"
        )

    for sub in (evaluate, generate, translate):
        about = "a folder from course train, or a shipped model: lm, seq2seq or attention"
        sub.add_argument("model", metavar="MODEL", help=about)
    add = generate.add_argument
    add("prompt", metavar="PROMPT")
    add("--length", type=_whole(1), default=50, help="tokens (default: 50)")
    add("--temperature", type=float, default=1.0, help="lower is safer (default: 1)")
    add("--top-k", type=_whole(1), metavar="K", help="draw only from the K likeliest tokens")
    for sub, default in ((train, 0), (generate, None)):
        sub.add_argument("--seed", type=_whole(0), default=default, help="fixes all chance")
    for sub in (inspect, evaluate):
        sub.add_argument("--json", action="store_true", help="print JSON")
    for sub in (train, evaluate):
        about = "your own text; for pairs, one table or two aligned files"
        sub.add_argument("--data", nargs="+", metavar="FILE", help=about)
    for sub in (inspect, train, evaluate):
        _add_reading(sub.add_argument_group("reading your files").add_argument)
    for sub in (inspect, train):
        _add_preparing(sub.add_argument_group("preparing your text").add_argument)
        _add_recipe(sub.add_argument_group("the recipe").add_argument)
    return parser


def _add_reading(add: Callable[..., Any]) -> None:
    add("--encoding", help="default: UTF-8; for two files that differ, as in utf-8,gbk")
    add("--separator", help="tab, comma, semicolon or any sign (default: from the text)")
    add("--header", type=_yes_or_no, metavar="yes|no", help="whether the first row names columns")
    add("--columns", type=lambda text: text.split(","), metavar="A,B", help="names, or from 1")
    add("--keep-quotes", action="store_true", help="quotes around whole cells are text")
    add("--reverse", action="store_true", help="swap the source and the target")


def _add_preparing(add: Callable[..., Any]) -> None:
    add("--valid", nargs="+", metavar="FILE", help="validation text (default: split off)")
    add("--test", nargs="+", metavar="FILE", help="test text (default: split off)")
    add("--vocab", nargs="+", metavar="FILE", help="vocabulary files; the text may then be ids")
    add("--unit", help="word, char or space; for two sides that differ, as in word,char")
    add("--lowercase", action="store_true", help="lower-case the target too, and score it so")
    add("--simplify", action="store_true", help="make Traditional Chinese Simplified")


def _add_recipe(add: Callable[..., Any]) -> None:
    add(
        "--preset",
        default="quick",
        help="quick (the default), sprint, reference or book",
    )
    add("--steps", type=_whole(1), metavar="N", help="stop after step N")
    add("--batch-size", type=_whole(1), metavar="N", help="rows in a batch")
    add("--max-length", type=_whole(2), metavar="N", help="ids in a sentence, or in a window")
    add("--vocab-size", type=_whole(4), metavar="N", help="the most tokens on each side")
    add("--learning-rate", type=_positive, metavar="RATE", help="the highest of the schedule")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help.\n")


def _whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) < 2**31):
            raise argparse.ArgumentTypeError(f"needs a whole number from {least} to {2**31 - 1}")
        return int(text)

    return parse


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("needs a number above 0")


def _yes_or_no(text: str) -> bool:
    if text not in ("yes", "no"):
        raise argparse.ArgumentTypeError("needs yes or no")
    return text == "yes"
