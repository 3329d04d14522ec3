"""Use as many threads as there is processor time for.

A host such as Binder shows all the cores of a large machine, but allows the time of only one.
"""

import math
import os
from pathlib import Path

_VARIABLES = ["TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OPENBLAS_NUM_THREADS"]


def follow_processor_limit(root: Path = Path("/")) -> None:
    """Read the limit from Linux's cgroups. TensorFlow and NumPy obey it if they load after this."""
    groups = root / "sys/fs/cgroup"
    own = Path("".join(_words(root / "proc/self/cgroup")).partition("::/")[2])
    # Each limit is a quota and a period. A quota of "max" or "-1" means that there is none.
    limits = [_words(groups / group / "cpu.max") for group in (own, *own.parents)]
    limits.append(_words(groups / "cpu/cpu.cfs_quota_us", groups / "cpu/cpu.cfs_period_us"))
    cores = [int(limit[0]) / int(limit[1]) for limit in limits if limit and limit[0].isdecimal()]
    if cores:
        threads = min(math.ceil(min(cores)), len(os.sched_getaffinity(0)))
        for variable in _VARIABLES:
            os.environ.setdefault(variable, str(threads))


def _words(*paths: Path) -> list[str]:
    try:
        return [word for path in paths for word in path.read_text().split()]
    except OSError:
        return []
