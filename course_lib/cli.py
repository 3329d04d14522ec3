"""The `course` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import io
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from course_lib.errors import CourseError
from course_lib.flags import PREPARING, READING, RECIPE, make_parser
from course_lib.progress import note


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows is not UTF-8 by default
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = make_parser()
    args, rest = parser.parse_known_args(argv)
    if rest and args.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if args.command == "lab":
        args.words = list(sys.argv[1:] if argv is None else argv)[1:]
    try:
        return _COMMANDS[args.command](args) or 0
    except CourseError as error:
        note(str(error))
    except ModuleNotFoundError as error:
        note(f"The package {error.name} is missing; install the course again, in a new .venv.")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        note(f"{error.strerror or error}: {error.filename or getattr(args, 'out', 'course')}.")
    except MemoryError:
        note("There is not enough memory for this; try a part of the data.")
    except KeyboardInterrupt:
        note("Stopped; the same command carries on." if args.command == "train" else "Stopped.")
        return 130
    return 1


def _lab(args: argparse.Namespace) -> int:
    from course_lib.classroom.lab import open_lab

    # Only a first word can be the folder: in `--port 9000`, 9000 belongs to Jupyter.
    if args.words and not args.words[0].startswith("-"):
        return open_lab(args.words[0], args.words[1:])
    return open_lab("workspace", args.words)


def _doctor(args: argparse.Namespace) -> int:
    from course_lib.classroom.doctor import examine

    failed = False
    for subject, status, text in examine():
        print(f"{status:5} {subject:11} {text}", flush=True)
        failed |= status == "FAIL"
    return int(failed)


def _grade(args: argparse.Namespace) -> None:
    from course_lib.classroom.marking.sheet import feedback_folder, grade

    rows = grade(args.folder, args.out, checks=args.checks, seconds=args.timeout, jobs=args.jobs)
    note(
        f"Marked {sum(bool(row.marks) for row in rows)} of {len(rows)} files in {args.out}; "
        f"{sum(bool(row.notes + row.doubts) for row in rows)} have notes. "
        f"Feedback is in {feedback_folder(args.out)}."
    )


def _links(args: argparse.Namespace) -> None:
    from course_lib.classroom.links import lesson_links

    for lesson, links in lesson_links(args.repository, args.ref, args.hub).items():
        print(lesson, *(f"  {kind:12} {url}" for kind, url in links.items()), sep="\n")


def _fetch(args: argparse.Namespace) -> None:
    from course_lib.data.catalogue import CATALOGUE
    from course_lib.data.download import fetch

    for name in args.names or [name for name, entry in CATALOGUE.items() if not entry.optional]:
        print(*fetch(name, args.to), sep="\n")


def _convert(args: argparse.Namespace) -> None:
    from course_lib.data.convert import convert_idx

    convert_idx(args.idx, args.out, dtype=args.dtype, scale=args.scale)


def _given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The flags among `names` that the user set. Most need files of the user's own."""
    values = {name: getattr(args, name, None) for name in names}
    given = {
        name: value for name, value in values.items() if value or (name, value) == ("header", False)
    }
    built_in = {"reverse"} if args.command == "train" and args.model != "lm" else set()
    if not args.data and (idle := sorted(given.keys() - built_in)):
        raise CourseError(f"--{idle[0].replace('_', '-')} applies only to the files in --data.")
    return given


def _recipe_and_corpus(args: argparse.Namespace) -> tuple[Any, Any]:
    from course_lib.data import Corpus
    from course_lib.planning import preset

    changes = {name: getattr(args, name) for name in RECIPE}
    recipe, parallel = preset(args.model, args.preset, **changes), args.model != "lm"
    options = _given(args, READING + PREPARING)
    if args.data:
        return recipe, Corpus.from_files(*args.data, parallel=parallel, **options)
    return recipe, Corpus.named("tatoeba" + "-reversed" * args.reverse if parallel else "ptb")


def _inspect(args: argparse.Namespace) -> None:
    from course_lib.planning import inspect

    recipe, corpus = _recipe_and_corpus(args)
    report = inspect(corpus, recipe, steps=args.steps)
    print(report.as_json() if args.json else report)


def _train(args: argparse.Namespace) -> None:
    if args.device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # or TensorFlow would still compute there
    recipe, corpus = _recipe_and_corpus(args)

    from course_lib.training import train

    train(recipe, corpus, args.out, steps=args.steps, seed=args.seed, device=args.device)
    note(f"The best model is in {args.out}.")


def _load(name: str) -> tuple[Any, Any]:
    from course_lib.models.saved import TextModel, find_model

    return TextModel.load(folder := find_model(name)), folder


def _evaluate(args: argparse.Namespace) -> None:
    from course_lib.training.evaluation import evaluate
    from course_lib.training.held_out import read_test_files, saved_test_set, trained_alike

    options, (model, folder) = _given(args, READING), _load(args.model)
    other = _load(args.against)[0] if args.against else None
    if other and not args.data and not trained_alike(model, other):
        raise CourseError(
            "The two models were trained on different data, so one may have seen the other's "
            "test set; give test files with --data."
        )
    if args.data:
        examples = read_test_files(model, args.data, **options)
    else:
        examples = saved_test_set(model, folder)
    scores = evaluate(
        model, examples, beam=args.beam, alpha=args.alpha, against=other, cache=args.cache
    )
    print(json.dumps(scores) if args.json else "\n".join(_score_lines(scores, args.against)))


def _score_lines(scores: dict[str, Any], other: str | None) -> Iterator[str]:
    for name, value in scores.items():
        if name == "against":
            yield from ["", f"{name:11} {other}", *_score_lines(value, None)]
        elif not name.endswith(("_margin", "_p")):
            text = f"{value:.2f}" if isinstance(value, float) else str(value)
            if (margin := scores.get(f"{name}_margin")) is not None:
                text += f" ± {margin:.2f}"
            if (p := scores.get(f"{name}_p")) is not None:
                text += f" (p = {p:.3f} that chance alone gives such a gap)"
            yield f"{name:11} {text}"


def _generate(args: argparse.Namespace) -> None:
    from course_lib.models import generate

    model, _ = _load(args.model)
    text = generate(
        model,
        args.prompt,
        length=args.length,
        temperature=args.temperature,
        top_k=args.top_k,
        seed=args.seed,
    )
    _name_unknown(model.codecs["text"].unknown(args.prompt))
    print(text)


def _translate(args: argparse.Namespace) -> None:
    from course_lib.data.textfile import decode_lines
    from course_lib.models import Decoder

    if args.n_best and args.n_best > args.beam:
        raise CourseError(f"--n-best {args.n_best} needs --beam {args.n_best} or more.")
    model, number = _load(args.model)[0], itertools.count(1)
    decoder = Decoder(model, beam=args.beam, alpha=args.alpha)
    typed = sys.stdin.isatty()
    if typed:
        note("Type a sentence and press Enter; Ctrl-C ends.")
    for raw in sys.stdin.buffer if typed else [sys.stdin.buffer.read()]:
        lines = decode_lines(raw, "The input", args.encoding)
        _name_unknown(token for line in lines for token in model.codecs["source"].unknown(line))
        if args.n_best:
            for best, line in zip(decoder.n_best(lines), number, strict=False):
                for text, score in best[: args.n_best]:
                    print(f"{line}\t{score:.4f}\t{text}", flush=True)
        else:
            for translation in decoder.translate(lines):
                print(translation, flush=True)


def _name_unknown(tokens: Iterable[str], most: int = 20) -> None:
    if distinct := list(dict.fromkeys(tokens)):
        more = f" and {len(distinct) - most} more" if len(distinct) > most else ""
        note(f"Not in the vocabulary, so read as <unk>: {str(distinct[:most])[1:-1]}{more}.")


_COMMANDS: dict[str, Callable[[argparse.Namespace], int | None]] = {
    "lab": _lab,
    "doctor": _doctor,
    "grade": _grade,
    "links": _links,
    "fetch": _fetch,
    "convert": _convert,
    "inspect": _inspect,
    "train": _train,
    "evaluate": _evaluate,
    "generate": _generate,
    "translate": _translate,
}
