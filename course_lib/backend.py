"""Imports TensorFlow and Keras: quietly, and set up for the course. Import them from here."""

import os
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from course_lib.threads import follow_processor_limit

follow_processor_limit()
os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Take GPU memory as it is needed, so that two lessons' kernels can share one card.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
# Keep freed CPU memory for the next step. Asking the system for it anew is slow.
os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
# TensorFlow turns oneDNN on for some Intel processors. It trains our networks no faster, and it
# keeps a kernel for each shape of batch, which takes a lesson past Binder's memory.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")


@contextmanager
def _stderr_shown_only_on_failure() -> Iterator[None]:
    """TensorFlow's C++ code writes to descriptor 2 as it loads, whatever the log level."""
    sys.stderr.flush()
    with tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as real:
        os.dup2(held.fileno(), 2)
        try:
            yield
        except Exception:
            held.seek(0)
            real.write(held.read())
            raise
        finally:
            with suppress(OSError):
                sys.stderr.flush()
            os.dup2(real.fileno(), 2)


with _stderr_shown_only_on_failure():
    import keras
    import tensorflow as tf

    tf.config.list_physical_devices()  # the search for a GPU is noisy too

# Keras has read ~/.keras/keras.json, in which another project may have left other defaults.
keras.config.set_floatx("float32")
keras.config.set_epsilon(1e-7)
keras.config.set_image_data_format("channels_last")
# RTX 30 and later cards would keep only 10 bits of each factor: too few for the lessons' checks.
tf.config.experimental.enable_tensor_float_32_execution(False)
# Keras 3.16 warns that an RNN layer does not hand its mask on. Lesson 08 explains why it need not.
warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask attached")

__all__ = ["keras", "tf"]
