"""Lesson 05's way to run the queues of a TensorFlow 1 graph. New code should use tf.data."""

from collections.abc import Iterator
from contextlib import contextmanager

from course_lib.backend import tf


@contextmanager
def running(graph: tf.Graph) -> Iterator[tf.compat.v1.Session]:
    """Open a session of `graph` with its queue runners started.

    However the block ends, the threads are stopped and joined, and a producer's error is raised.
    """
    coordinator = tf.train.Coordinator()
    with graph.as_default():
        initialise = tf.compat.v1.local_variables_initializer()
    session = tf.compat.v1.Session(graph=graph)
    try:
        session.run(initialise)
        with graph.as_default():
            tf.compat.v1.train.start_queue_runners(session, coordinator)
        yield session
    finally:
        coordinator.request_stop()  # each runner then closes its queue, which frees its threads
        try:
            coordinator.join()
        finally:
            session.close()
