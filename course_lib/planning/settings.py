"""Saved settings in a form in which two models can be compared."""

import json
from dataclasses import MISSING, fields

from course_lib.data import Tokeniser
from course_lib.planning.architectures import ARCHITECTURES
from course_lib.planning.recipe import DEFAULT_EPOCHS, IDLE_SETTINGS, Recipe
from course_lib.storage.folder import Settings

_EXPLANATIONS = {
    "data_sha256": (
        "it was trained on other data, on another split of it, or on files that an earlier "
        "release read differently"
    ),
    "start_sha256": "it started from other weights than --from gives",
}


def flat_settings(settings: Settings) -> Settings:
    """What a `model.json` holds, under names such as "network width" and "learning_rate".

    A field that was added to a class after the model was saved gets its default. Entries that
    follow from others or do nothing are left out, and so is `origin`, since a renamed file is the
    same data.
    """
    training = _without(settings["training"], "test_sha256", "origin")
    if isinstance(training.get("recipe"), dict):
        recipe = _defaults(Recipe) | training.pop("recipe")
        recipe["epochs"] = None if recipe["steps"] else recipe["epochs"] or DEFAULT_EPOCHS
        if training.get("given_vocabulary"):
            del recipe["max_sizes"]
        idle = IDLE_SETTINGS[len(settings["text"])]
        training |= _without(recipe, "architecture", "network", "subwords", *idle)

    nested = {"kind": settings["kind"], **training, "network": settings["network"]}
    if settings["kind"] in ARCHITECTURES:
        nested["network"] = _defaults(ARCHITECTURES[settings["kind"]].config) | settings["network"]
    for side, saved in settings["text"].items():
        tokeniser = _without(_defaults(Tokeniser) | saved["tokeniser"], "subwords")
        nested[side] = tokeniser | {"vocabulary": saved["sha256"]}
    return json.loads(json.dumps(_flatten(nested)))  # as when saved, tuples become lists


def first_difference(saved: Settings, wanted: Settings) -> str | None:
    """Describe the first setting in which two models differ, or return None if they agree."""
    old, new = flat_settings(saved), flat_settings(wanted)
    for name in old | new:
        if old.get(name) != new.get(name) and name != "start_from":  # `start_sha256` decides
            return _EXPLANATIONS.get(name, f"its {name} is {old.get(name)}, not {new.get(name)}")
    return None


def _without(settings: Settings, *names: str) -> Settings:
    return {name: value for name, value in settings.items() if name not in names}


def _defaults(dataclass: type) -> Settings:
    """The default value of each field that has one."""
    defaults = {}
    for field in fields(dataclass):
        if field.default is not MISSING:
            defaults[field.name] = field.default
        elif field.default_factory is not MISSING:
            defaults[field.name] = field.default_factory()
    return defaults


def _flatten(nested: Settings, prefix: str = "") -> Settings:
    """Turn {"a": {"b": 1}} into {"a b": 1}."""
    flat = {}
    for name, value in nested.items():
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{prefix}{name} "))
        else:
            flat[prefix + name] = value
    return flat
