"""The `course` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

from course_lib.errors import CourseError
from course_lib.progress import note


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows is not UTF-8 by default
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = _parser()
    args, rest = parser.parse_known_args(argv)
    if rest and args.run is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if args.run is _lab:
        args.words = list(sys.argv[1:] if argv is None else argv)[1:]
    try:
        return args.run(args) or 0
    except CourseError as error:
        note(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        note(f"{error.strerror or error}: {error.filename or getattr(args, 'out', 'course')}.")
    except KeyboardInterrupt:
        note("Stopped; the same command carries on." if args.run is _train else "Stopped.")
        return 130
    return 1


def _lab(args: argparse.Namespace) -> int:
    from course_lib.classroom.lab import open_lab

    # Only a first word can be the folder: in `--port 9000`, 9000 belongs to Jupyter.
    if args.words and not args.words[0].startswith("-"):
        return open_lab(args.words[0], args.words[1:])
    return open_lab("workspace", args.words)


def _fetch(args: argparse.Namespace) -> None:
    from course_lib.data.catalogue import CATALOGUE
    from course_lib.data.download import fetch

    for name in args.names or CATALOGUE:
        print(*fetch(name, args.to), sep="\n")


def _convert(args: argparse.Namespace) -> None:
    from course_lib.data.convert import convert_idx

    convert_idx(args.idx, args.out, dtype=args.dtype, scale=args.scale)


def _train(args: argparse.Namespace) -> None:
    from course_lib.data import Corpus

    if args.device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # or TensorFlow would still compute there
    parallel = args.model != "lm"
    if args.data:
        options = {"encoding": args.encoding, "simplify": args.simplify}
        corpus = Corpus.from_files(*args.data, parallel=parallel, **options)
    else:
        corpus = Corpus.named("tatoeba" if parallel else "ptb")

    from course_lib.training import preset, train

    recipe = preset(args.model, args.preset)
    train(recipe, corpus, args.out, steps=args.steps, seed=args.seed, device=args.device)
    note(f"The best model is in {args.out}.")


def _evaluate(args: argparse.Namespace) -> None:
    from course_lib.data.corpus import read_examples
    from course_lib.models import TextModel
    from course_lib.training.evaluation import evaluate
    from course_lib.training.run import held_out

    model = TextModel.load(args.model)
    if args.data:
        examples = read_examples(args.data, len(model.codecs) == 2, args.encoding)
    else:
        examples = held_out(model, args.model)
    scores = evaluate(model, examples)
    if args.json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        print(f"{name:11} {value:.2f}" if isinstance(value, float) else f"{name:11} {value}")


def _generate(args: argparse.Namespace) -> None:
    from course_lib.models import TextModel, generate

    model = TextModel.load(args.model)
    text = generate(model, args.prompt, length=args.length, seed=args.seed)
    _name_unknown(model.codecs["text"].unknown(args.prompt))
    print(text)


def _translate(args: argparse.Namespace) -> None:
    from course_lib.data.textfile import decode_lines
    from course_lib.models import GreedyDecoder, TextModel

    model = TextModel.load(args.model)
    decoder = GreedyDecoder(model)
    typed = sys.stdin.isatty()
    if typed:
        note("Type a sentence and press Enter; Ctrl-C ends.")
    for raw in sys.stdin.buffer if typed else [sys.stdin.buffer.read()]:
        lines = decode_lines(raw, "The input", args.encoding)
        _name_unknown(token for line in lines for token in model.codecs["source"].unknown(line))
        for translation in decoder.translate(lines):
            print(translation, flush=True)


def _name_unknown(tokens: Iterable[str], most: int = 20) -> None:
    if distinct := list(dict.fromkeys(tokens)):
        more = f" and {len(distinct) - most} more" if len(distinct) > most else ""
        note(f"Not in the vocabulary, so read as <unk>: {str(distinct[:most])[1:-1]}{more}.")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help.\n")


def _whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) < 2**31):
            raise argparse.ArgumentTypeError(f"needs a whole number from {least} to {2**31 - 1}")
        return int(text)

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="course", description="A hands-on course on sequence models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable, summary: str, usage: str | None = None) -> argparse.ArgumentParser:
        name = run.__name__.lstrip("_")
        sub = commands.add_parser(name, help=summary, description=summary, usage=usage)
        sub.set_defaults(run=run)
        return sub

    command(
        _lab,
        "Copy missing lessons to FOLDER (default: workspace) and open them in JupyterLab.",
        usage="course lab [FOLDER] [Jupyter's flags]",
    )

    fetch = command(_fetch, "Download data sets.")
    fetch.add_argument(
        "names", nargs="*", metavar="NAME", help="mnist, ptb, tatoeba (default: all)"
    )
    fetch.add_argument("--to", metavar="FOLDER", help="write a folder that can serve as a mirror")

    convert = command(_convert, "Convert an IDX file, plain or gzipped, to NumPy's format.")
    convert.add_argument("idx", metavar="IDX")
    convert.add_argument("out", metavar="OUT.npy")
    convert.add_argument("--dtype", metavar="T", help="such as float32 (default: the file's own)")
    convert.add_argument(
        "--scale", action="store_true", help="divide by the type's largest value: 255 for bytes"
    )

    train = command(_train, "Train a model. Run the same command again to resume.")
    train.add_argument("model", choices=["lm", "seq2seq", "attention"])
    train.add_argument("--out", required=True, metavar="FOLDER", help="where the model is saved")
    train.add_argument("--preset", default="quick", help="quick (the default) or book")
    train.add_argument("--steps", type=_whole_number(1), metavar="N", help="stop after step N")
    train.add_argument(
        "--device",
        choices=["auto", "cpu", "gpu"],
        default="auto",
        help="auto: a GPU if there is one",
    )
    train.add_argument("--simplify", action="store_true", help="make Chinese in --data Simplified")

    evaluate = command(_evaluate, "Score a model on its test set, or on the files given.")
    evaluate.add_argument("--json", action="store_true", help="print the scores as JSON")

    generate = command(_generate, "Continue a prompt with a language model.")
    translate = command(_translate, "Translate the lines of standard input.")

    for sub in (evaluate, generate, translate):
        sub.add_argument("model", metavar="MODEL", help="a folder written by course train")
    generate.add_argument("prompt", metavar="PROMPT")
    generate.add_argument(
        "--length", type=_whole_number(1), default=50, help="tokens (default: 50)"
    )
    for sub, default in ((train, 0), (generate, None)):
        sub.add_argument("--seed", type=_whole_number(0), default=default, help="fixes all chance")
    for sub in (train, evaluate):
        sub.add_argument(
            "--data",
            nargs="+",
            metavar="FILE",
            help="your own text; for pairs, one tab-separated file or two aligned ones",
        )
    for sub in (train, evaluate, translate):
        sub.add_argument("--encoding", help="of the text that is read (default: UTF-8)")
    return parser
