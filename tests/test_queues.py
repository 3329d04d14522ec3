"""Queue pipelines end cleanly: the library's, and lesson 05's when it is rerun or interrupted."""

import threading
import time
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

from course_lib.backend import tf
from course_lib.training import running

LESSON = Path(__file__).parent.parent / "notebooks" / "05_queues_and_threads.ipynb"


def pipeline(items):
    """A graph in which one runner feeds `items` to a queue of 2, and the op that takes one."""
    graph, v1 = tf.Graph(), tf.compat.v1
    with graph.as_default():
        queue = tf.queue.FIFOQueue(2, tf.int64, [()])
        put = queue.enqueue(tf.numpy_function(lambda: next(items), [], tf.int64))
        v1.train.add_queue_runner(v1.train.QueueRunner(queue, [put]))
        return graph, queue.dequeue()


def runners():
    return [thread for thread in threading.enumerate() if thread.name.startswith("QueueRunner")]


def test_a_producers_error_reaches_the_consumer():
    def faulty():
        yield 1
        raise ValueError("a damaged record")

    (graph, take), seen = pipeline(faulty()), []
    with pytest.raises(tf.errors.OpError, match="a damaged record"), running(graph) as session:
        while True:
            seen.append(session.run(take))
    assert seen == [1] and not runners()


@pytest.mark.parametrize("ending", [KeyboardInterrupt, tf.errors.OutOfRangeError])
def test_a_consumer_that_leaves_or_runs_out_of_data_leaves_no_thread(ending):
    graph, take = pipeline(iter(range(10)))
    with pytest.raises(ending), running(graph) as session:
        assert session.run(take) == 0 and runners()
        if ending is KeyboardInterrupt:
            raise KeyboardInterrupt
        while True:
            session.run(take)
    assert not runners()


@pytest.mark.system
def test_each_cell_of_lesson_05_can_be_interrupted_and_run_twice():
    cells = [cell.source for cell in nbformat.read(LESSON, 4).cells if cell.cell_type == "code"]
    kernel, client = start_new_kernel()

    def run(source, interrupt_after=None):
        client.execute(source, stop_on_error=False)
        if interrupt_after:
            time.sleep(interrupt_after)
            kernel.interrupt_kernel()
        return client.get_shell_msg(timeout=120)["content"].get("ename")

    try:
        for source in cells:
            assert (run(source), run(source)) == (None, None), source
        for mark in ("producer.join(timeout", "= watch(producers)"):
            (source,) = (source for source in cells if mark in source)
            assert run(f"while True:\n    exec({source!r})", 1.3) == "KeyboardInterrupt"
            assert run("assert threads_left() == 0") is None and run(source) is None
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
