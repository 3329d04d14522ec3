"""Record what a release promises, for `tests/test_releases.py`. Run it on that release's code:

    PYTHONPATH=CHECKOUT python tests/releases/record.py tests/releases/COMMIT

A recorded folder is never changed afterwards.
"""

import argparse
import contextlib
import importlib
import inspect
import json
import random
import shutil
import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from course_lib import models
from course_lib.backend import keras
from course_lib.data import Corpus, write_lines
from course_lib.files import bundled
from course_lib.training import preset, train
from course_tools.cli import main
from course_tools.lab import copy_lessons

PACKAGES = ["", ".backend", ".batching", ".classroom", ".classroom.plots", ".data", ".models"]
PACKAGES += [".planning", ".training"]
# Public although they are in no `__all__`.
ALSO = {".classroom.checks": ["judge"], ".classroom.lab": ["copy_lessons"], ".cli": ["main"]}
ALSO[".training.feeding"] = ["shared_device"]
WHOLE_MODULES = [".classroom.plots", ".classroom.diagrams"]

STOPPED_AT = 13
SMALL = {"batch_size": 16, "steps": 30, "validate_every": 10, "checkpoint_every": 7}
SMALL |= {"learning_rate": 0.1, "weight_decay": 0.3, "unigram_bias": False}
DROPOUT = {"word_dropout": 0.1, "weight_dropout": 0.2, "width": 8}
RUNS = {  # a preset, changes to its recipe, and changes to its network
    "lm": ("lm", {"length": 4, "sampled": 5}, {**DROPOUT, "layers": 2}),
    "attention": ("attention", {}, {**DROPOUT, "encoder_width": 4}),
}
SENTENCES = [
    "I don't like coffee.",
    "Where is the station?",
    "My sister bought a red bicycle yesterday.",
    "If it rains tomorrow, we will stay at home and read.",
    "He has three cats, and all of them are black.",
    "Could you open the window, please?",
    "Zebras rarely quibble.",
    "",
]


def parameters(function):
    """Each one's name and kind, and its default: as text, and "..." unless it is a plain value."""

    def default(p):
        plain = isinstance(p.default, int | float | str | tuple | None)
        return None if p.default is p.empty else repr(p.default) if plain else "..."

    return [
        [p.name, p.kind.name, default(p)] for p in inspect.signature(function).parameters.values()
    ]


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith("course_lib")


def public_names():
    """Every public name and method, with its parameters if it is a function or class of ours."""
    names = {}
    for suffix in dict.fromkeys([*PACKAGES, *ALSO, *WHOLE_MODULES]):
        module = importlib.import_module(f"course_lib{suffix}")
        listed = [*getattr(module, "__all__", []), *ALSO.get(suffix, [])]
        if suffix in WHOLE_MODULES:
            listed += [n for n, thing in vars(module).items() if is_ours(thing) and n[0] != "_"]
        for name in listed:
            thing, path = getattr(module, name), f"{module.__name__}:{name}"
            members = {path: thing}
            for base in filter(is_ours, getattr(thing, "__mro__", [])):
                own = [n for n in vars(base) if n[0] != "_" or n in ("__len__", "__getitem__")]
                members |= {f"{path}.{n}": getattr(thing, n) for n in own}
            for path, member in members.items():
                names[path] = None
                if callable(member) and is_ours(member):
                    with contextlib.suppress(ValueError):  # an exception has no signature
                        names[path] = parameters(member)
    return names


def flags():
    """For each command and flag: how many values it takes, its default, its choices."""
    with patch.object(argparse.ArgumentParser, "parse_known_args", autospec=True) as parse:
        parse.side_effect = SystemExit
        with contextlib.suppress(SystemExit):
            main([])
    commands = parse.call_args.args[0]._subparsers._group_actions[0].choices
    return {
        f"{command} {flag}": [action.nargs, action.default, action.required, action.choices]
        for command, parser in commands.items()
        for action in parser._actions
        for flag in action.option_strings or [str(parser._get_positional_actions().index(action))]
    }


def attributes():
    """Lessons copy weights between their models and ours by these names."""
    networks = {
        "lm": models.LanguageModel(models.LanguageModelConfig(5, 4, tied=False)),
        "additive": models.Translator(models.TranslatorConfig(5, 5, attention="additive")),
    }
    stock = vars(keras.Model())
    return {
        name: sorted(n for n in vars(network) if n[0] != "_" and n not in stock)
        for name, network in networks.items()
    }


def preset_networks():
    return {
        f"{model} {name}": {**preset(model, name).network}
        for name in ("quick", "sprint", "reference", "book")
        for model in ("lm", "seq2seq", "attention")
    }


def outputs():
    """What the shipped models write."""
    texts = {"lm": models.generate(models.TextModel.shipped("lm"), "the bank", length=20, seed=0)}
    for name in ("seq2seq", "attention"):
        model = models.TextModel.shipped(name)
        for beam in (1, 5):
            texts[f"{name} {beam}"] = models.Decoder(model, beam=beam).translate(SENTENCES)
    return texts


def run(name, corpus, folder, steps=None):
    model, changes, network = RUNS[name]
    recipe = preset(model)
    recipe = replace(recipe, **SMALL, **changes, network={**recipe.network, **network})
    return train(recipe, Corpus.from_files(corpus, parallel=model != "lm"), folder, steps=steps)


def record_runs(folder):
    """Each run as it was stopped, and the weights with which this release finished it."""
    chance, words = random.Random(0), ["zero", "one", "two", "three", "four", "five"]
    numbers = [chance.choices(range(6), k=chance.randint(2, 5)) for _ in range(200)]
    write_lines(
        folder / "corpus.tsv",
        (
            f"{' '.join(words[d] for d in n)}.\t{''.join('零一二三四五'[d] for d in n)}。"
            for n in numbers
        ),
    )
    for name in RUNS:
        run(name, folder / "corpus.tsv", folder / name, STOPPED_AT)
        (folder / name / ".lock").unlink(missing_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            finished = shutil.copytree(folder / name, Path(scratch) / name)
            run(name, folder / "corpus.tsv", finished)
            shutil.copy(finished / "weights.safetensors", folder / f"{name}-finished.safetensors")


def record_lessons(path):
    """The copies that students were given, and the solutions."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for lesson in copy_lessons(Path(scratch)):
            archive.write(lesson, lesson.name)
            solution = f"solutions/{lesson.stem}.py"
            archive.write(bundled("notebooks") / solution, solution)


if __name__ == "__main__":
    (out := Path(sys.argv[1])).mkdir()
    for part in (public_names, flags, attributes, preset_networks, outputs):
        rows = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in part().items())
        write_lines(out / f"{part.__name__}.json", ["{", ",\n".join(rows), "}"])
    record_runs(out)
    record_lessons(out / "lessons.zip")
