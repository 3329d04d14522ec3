"""Store what a release makes and shows, for `tests/test_releases.py`. Run it on that release:

    PYTHONPATH=CHECKOUT python tests/releases/record.py tests/releases/COMMIT

A recorded folder is never changed afterwards. Like the tests, this uses only what users are shown.
"""

import ast
import csv
import json
import random
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import course_lib
from course_lib import batching, data, models, planning
from course_lib.classroom import Glosser
from course_lib.cli import main

STOPPED_AT, FINISHED_AT = 6, 12
TINY = "--width 8 --heads 2 --layers 1 --dropout 0.1 --batch-size 8 --learning-rate 0.2"
TINY += " --unit subword --vocab-size 300 --max-length 16"
ANSWERED = ["10_language_model.ipynb", "A1_gru_language_model.ipynb"]
STUDENT, OWN_CELL, WRITING = "学生甲", "my_note = '茶'", "The gate carries the gradient."
LESSON = """
import numpy as np
from course_lib.backend import keras, tf
from course_lib.batching import StreamWindows
from course_lib.classroom import runs

batches = StreamWindows(np.arange(200) % 7, batch_size=4, window=5)
keras.utils.set_random_seed(0)
model = keras.Sequential([keras.layers.Embedding(7, 7)])
model(np.zeros((1, 1), int))
optimizer = keras.optimizers.Adam(0.1)

def loss_of(x, y):
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, model(x)))

def step(x, y):
    with tf.GradientTape() as tape:
        loss = loss_of(x, y)
    optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
    return loss

def validate():
    return np.exp(loss_of(*next(batches.validation())))

plan = {"steps": 6, "validate": validate, "validate_every": 3}
"""
LESSON_TRAINING = 'history = runs.fit("10-toy", model, optimizer, step, batches, **plan)'


def course(*arguments):
    assert main([str(argument) for argument in arguments]) == 0


def train(name, release, out, steps):
    """Train a "gpt" or a "transformer". Their presets use Muon."""
    text = release / ("text.txt" if name == "gpt" else "pairs.tsv")
    course("train", name, "--data", text, "--out", out, "--steps", steps, *TINY.split())


def sample_objects(release):
    """One of each kind of object that the library gives to a user."""
    corpus = data.Corpus.from_files(release / "pairs.tsv")
    Path("two.idx").write_bytes(bytes([0, 0, 8, 1, 0, 0, 0, 2, 7, 7]))
    translator = models.TextModel.load(release / "transformer")
    decoder = models.Decoder(translator, beam=2)
    additive = models.TranslatorConfig(5, 5, attention="additive")
    return {
        "corpus": corpus,
        "codec": data.Codec.build(data.Tokeniser("word"), ["one two"]),
        "idx": data.IdxFile("two.idx"),
        "windows": batching.StreamWindows(range(50), batch_size=2, window=3),
        "sentences": batching.SentenceBatches([[3, 4], [5]], batch_size=2),
        "glosser": Glosser([("one", "一")]),
        "recipe": planning.preset("attention"),
        "report": planning.inspect(corpus),
        "comparison": (comparison := planning.compare(release / "gpt")),
        "history": next(iter(comparison.histories.values())),
        "ngram": models.KneserNey([1, 2, 3, 1, 2], 4, order=2),
        "lstm": models.LanguageModel(models.LanguageModelConfig(5, 4)),
        "recurrent": models.Translator(additive),
        "gpt": models.TextModel.load(release / "gpt").network,
        "translator": translator,
        "decoder": decoder,
        "hypothesis": decoder.search([[5, 6]], max_length=2)[0][0],
    }


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def hand_in(classroom, submissions):
    submissions.mkdir()
    for path in [*classroom.glob("workspace/*.ipynb"), *classroom.glob("handout/*.ipynb")]:
        shutil.copy(path, submissions)


def record_runs(out):
    """Each run as it was stopped, and the weights with which this release finished it."""
    chance, words = random.Random(0), ["zero", "one", "two", "three", "four", "five"]
    numbers = [chance.choices(range(6), k=chance.randint(2, 5)) for _ in range(200)]
    english = [" ".join(words[digit] for digit in number) + "." for number in numbers]
    chinese = ["".join("零一二三四五"[digit] for digit in number) + "。" for number in numbers]
    data.write_lines(out / "text.txt", english)
    data.write_lines(out / "pairs.tsv", map("\t".join, zip(english, chinese, strict=True)))
    for name in ("gpt", "transformer"):
        train(name, out, out / name, STOPPED_AT)
        train(name, out, shutil.copytree(out / name, name), FINISHED_AT)
        shutil.copy(f"{name}/weights.safetensors", out / f"{name}-finished.safetensors")
    exec(LESSON + LESSON_TRAINING, {"__name__": "__main__"})
    shutil.copytree("runs", out / "lesson" / "runs")
    for lock in out.rglob(".lock"):
        lock.unlink()


def answer(path, checkout):
    """Work in a copy as a student would: a name, a cell of one's own, and all but one exercise."""
    (solution,) = checkout.glob(f"notebooks/**/solutions/{path.stem}.py")
    statements = ast.parse(solution.read_text("utf-8")).body[1:]
    notebook = json.loads(path.read_bytes())
    cells = {cell["id"]: cell for cell in notebook["cells"]}
    exercises = [key for key in cells if key.startswith("exercise-")]
    own = [OWN_CELL]
    for statement in statements:
        key = f"exercise-{getattr(statement, 'name', '')}"
        if key in exercises[:-1]:
            cells[key]["source"] = ast.unparse(statement)
        elif key not in exercises:
            own.append(ast.unparse(statement))
    cells["student"]["source"] = f'STUDENT = "{STUDENT}"'
    if "answer-1" in cells:
        cells["answer-1"]["source"] = WRITING
    place = notebook["cells"].index(cells[exercises[0]])
    notebook["cells"].insert(place, cells["student"] | {"id": "own", "source": "\n".join(own)})
    path.write_text(json.dumps(notebook), "utf-8")


def record_class(out, checkout):
    """A workspace with two answered notebooks, a handout, and their marks with typed points."""
    workspace = Path("class/workspace")
    workspace.mkdir(parents=True)
    shutil.copy(checkout / "notebooks" / ANSWERED[0], workspace)
    course("reset", "10", "--workspace", workspace)
    course("update", "--workspace", workspace)
    shutil.rmtree(workspace / "old_copies")
    for path in workspace.glob("*.ipynb"):
        if path.name in ANSWERED:
            answer(path, checkout)
        else:
            path.unlink()  # for size
    for path in workspace.glob("manual/**/*.*"):
        if not path.name.startswith(".") and path.stem != Path(ANSWERED[0]).stem:
            path.unlink()

    course("handout", "class/handout", "--only", "01", "--language", "zh")
    answer(next(Path("class/handout").glob("01_*.ipynb")), checkout)
    hand_in(Path("class"), Path("submissions"))
    course("grade", "submissions", "--out", "class/grades.csv")
    (row,) = read_csv(sheet := Path("class/grades_written.csv"))
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        typed = row | {"points": "7.5", "comment": "Say which gate.", "marker": "乙"}
        csv.writer(file).writerows([typed.keys(), typed.values()])
    course("grade", "submissions", "--out", "class/grades.csv")
    shutil.make_archive(out / "class", "zip", "class")


def record_shown(out, checkout):
    import shown

    programs, prose = shown.read_release(checkout)
    data.write_lines(out / "uses.txt", shown.shown_uses(programs, prose, sample_objects(out)))
    data.write_lines(out / "commands.txt", shown.shown_commands(prose))


if __name__ == "__main__":
    out, checkout = Path(sys.argv[1]).resolve(), Path(course_lib.__file__).parent.parent
    print(f"Recording the course in {checkout}.")
    out.mkdir()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        record_runs(out)
        record_shown(out, checkout)
        record_class(out, checkout)
