"""Stop, a restart and a second run of a training cell, in a real kernel."""

import time
from contextlib import contextmanager

import pytest
from jupyter_client.manager import start_new_kernel

pytestmark = pytest.mark.slow

SET_UP = """
import time
from functools import partial
import numpy as np
from course_lib.backend import keras, tf
from course_lib.batching import StreamWindows
from course_lib.classroom import check, expect, prepare, runs
from course_lib.training import Trapezoid
prepare()
SEED, SCALE, DROPOUT, RATE, STEPS, PAUSE_AT = 0, 1.0, 0.1, 0.05, 40, None
batches = StreamWindows(np.arange(400) % 7, batch_size=4, window=5)

class Model(keras.Model):
    def __init__(self, rate):
        super().__init__()
        self.table, self.drop = keras.layers.Embedding(7, 7), keras.layers.Dropout(rate)
    def call(self, ids, training=False):
        return self.drop(self.table(ids), training=training)

def loss_of(model, x, y, training=False):
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(y, model(x, training=training))
    return SCALE * tf.reduce_mean(losses)

def train_step(model, optimizer, x, y):
    with tf.GradientTape() as tape:
        loss = loss_of(model, x, y, training=True)
    optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
    pause.wait(int(optimizer.iterations))
    return loss

def say_paused():  # in one write, or Stop can come between the word and its newline
    print("paused\\n", end="", flush=True)

class Pause:  # lets the test act at a known step, and is no part of the fingerprint
    __module__ = "time"
    def wait(self, step):
        if step == PAUSE_AT:
            say_paused()
            time.sleep(2)
pause = Pause()

def begin():
    keras.utils.set_random_seed(SEED)
    model = Model(DROPOUT)
    model(np.zeros((1, 1), int))
    optimizer = keras.optimizers.Adam(Trapezoid(RATE, 40))
    return model, optimizer, partial(train_step, model, optimizer)
"""
CELLS = {
    "fit": """
model, optimizer, step = begin()
validate = lambda: np.exp(loss_of(model, *next(batches.validation())))
losses = runs.fit(
    NAME, model, optimizer, step, batches, steps=STEPS, validate=validate, validate_every=20
).losses
""",
    "loop": """
model, optimizer, step = begin()
losses, pairs = [], [[x.copy() for x in batch] for batch in batches.validation()] * 3
for batch in runs.resumable(
    NAME, pairs, model, optimizer, steps=STEPS, log=losses, depends_on=[step, pairs]
):
    losses.append(step(*batch))
""",
}
RESULT = "print(len(losses), np.round(losses, 5).tolist(), model.weights[0].numpy().round(5))"


class Notebook:
    def __init__(self, folder):
        self.manager, self.client = start_new_kernel(startup_timeout=300, cwd=str(folder))

    def run(self, *cells, when_paused=None):
        """Queue the cells as Run All does. Returns what they show, and each one's status."""
        sent = [self.client.execute(cell) for cell in cells]
        shown = ""
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            content, parent = message["content"], message["parent_header"].get("msg_id")
            shown += content.get("text", "") + "\n".join(content.get("traceback", []))
            if "paused" in content.get("text", ""):
                when_paused()
                if not self.manager.is_alive():
                    return shown, []
            if content.get("execution_state") == "idle" and parent == sent[-1]:
                break
        statuses = [self.client.get_shell_msg(timeout=60)["content"]["status"] for _ in sent]
        return shown.replace("paused\n", ""), statuses

    def show(self, *cells):
        shown, statuses = self.run(*cells)
        assert set(statuses) == {"ok"}, shown
        return shown

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


@contextmanager
def opened(folder):
    notebook = Notebook(folder)
    try:
        notebook.show(SET_UP)
        yield notebook
    finally:
        notebook.close()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("workspace")) as notebook:
        yield notebook


@pytest.fixture
def notebook(shared, request):
    shared.show(SET_UP, f"NAME = {request.node.name.replace('[', '-').strip(']')[-40:]!r}")
    return shared


def unbroken(notebook, cell):
    notebook.show("kept, NAME = NAME, NAME + '-whole'", cell, "NAME = kept")
    return notebook.show(RESULT)


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_stop_gives_one_line_and_a_part_trained_model_and_a_rerun_finishes(notebook, cell):
    whole = unbroken(notebook, cell)
    stop = notebook.manager.interrupt_kernel
    shown, statuses = notebook.run("PAUSE_AT = 7", cell, "print('below')", when_paused=stop)
    assert statuses == ["ok", "error", "aborted"] and "Traceback" not in shown
    assert "at step 7 of 40. Run this cell again" in shown.splitlines()[-1]

    below = notebook.show(RESULT, "expect(len(losses) == 40, 'forty steps')")
    assert below.startswith("7 [") and below.count("(step 7 of 40)") == 2
    assert "expects forty steps. This run differs, as a part-trained model can" in below
    assert notebook.show("def f(): pass") == ""

    assert "esuming after step 7." in notebook.show(cell)
    assert notebook.show(RESULT) == whole
    assert "lready" in notebook.show("PAUSE_AT = 1", cell)
    assert notebook.show(RESULT) == whole


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_stop_also_ends_the_later_runs_of_its_cell(notebook, cell):
    both = f"{cell}\nNAME += '-2'\n{cell}"
    shown, _ = notebook.run("PAUSE_AT = 3", both, when_paused=notebook.manager.interrupt_kernel)
    assert shown.count("Stopped") == 1
    assert "(step 0 of 40)" in notebook.show("PAUSE_AT, NAME = None, NAME[:-2]")
    notebook.show(both)
    assert "Part-trained" not in notebook.show(RESULT)


def test_a_killed_kernel_carries_on_from_its_last_checkpoint(notebook, tmp_path):
    def kill():
        first.manager.signal_kernel(9)
        while first.manager.is_alive():
            time.sleep(0.1)

    for kind, cell in CELLS.items():
        with opened(tmp_path) as first:
            often = f"runs.loops.SECONDS, PAUSE_AT, NAME = 0, 25, {kind!r}"
            first.run(often, cell, when_paused=kill)
        with opened(tmp_path) as second:
            assert "esuming after step 24." in second.show(f"NAME = {kind!r}", cell)
            notebook.show(f"NAME += {kind!r}")
            assert second.show(RESULT) == unbroken(notebook, cell)


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_any_change_starts_afresh_and_is_named_and_undoing_it_brings_the_run_back(notebook, cell):
    notebook.show(cell)
    before = notebook.show(RESULT)
    changes = {
        "SCALE = 2.0": "SCALE",
        "SEED = 1": "the initial parameters",
        "DROPOUT = 0.2": "the model",
        "RATE = 0.01": "the optimizer",
        "STEPS = 30": "the number of steps",
        "batches = StreamWindows(np.arange(400) % 5, batch_size=4, window=5)": "",
        SET_UP.replace("reduce_mean", "reduce_sum"): "loss_of",
        SET_UP.replace("self.table(ids)", "2 * self.table(ids)"): "Model.call",
    }
    for change, blamed in changes.items():
        reason = notebook.show(change, cell).partition("afresh, because of a change in ")[2]
        assert reason and blamed in reason.splitlines()[0], change
        assert notebook.show(RESULT) != before
        assert "lready" in notebook.show(f"# a comment\n{SET_UP}", cell)
        assert notebook.show(RESULT) == before


def test_a_library_run_stops_and_carries_on_and_ends_when_validation_gets_no_better(
    notebook, digits
):
    notebook.show(f"""
from dataclasses import replace
from course_lib.classroom import kernel
from course_lib.data import Corpus
from course_lib.models import TextModel
from course_lib.planning import preset
corpus = Corpus.from_files({str(digits)!r})
recipe = replace(preset("seq2seq", width=8), validate_every=5, learning_rate=1e-30)
""")
    cell = "folder = runs.train(NAME, recipe, corpus, steps=500, patience=3)"
    shown, statuses = notebook.run(f"kernel._stop.set()\n{cell}")
    assert "at step 0 of 500" in shown and statuses == ["error"]
    assert "Part-trained" in notebook.show("TextModel.load(folder)")
    shown = notebook.show(cell)
    assert "not improved since step 0" in shown and "step    15" in shown
    assert "step    20" not in shown and "Part-trained" not in shown


def test_stop_elsewhere_and_a_course_error_are_each_one_line(notebook):
    cell = "say_paused(); time.sleep(60)"
    shown, statuses = notebook.run(cell, "1", when_paused=notebook.manager.interrupt_kernel)
    assert shown.startswith("Stopped") and shown.count("\n") == 1
    assert statuses == ["error", "aborted"]
    assert notebook.run("check('99.x', print)") == ("There is no exercise '99.x'.", ["error"])
    assert "cannot be '../x'" in notebook.run("NAME = '../x'", CELLS["loop"])[0]


def test_a_lesson_under_test_trains_afresh_and_fails_on_a_miss(notebook):
    notebook.show(CELLS["fit"], "import os; os.environ['COURSE_CHECKING'] = 'full'")
    shown, statuses = notebook.run(CELLS["fit"], "expect(False, 'more')")
    notebook.show("del os.environ['COURSE_CHECKING']")
    assert "step    20" in shown and "The text expects more." in shown
    assert statuses == ["ok", "error"]
