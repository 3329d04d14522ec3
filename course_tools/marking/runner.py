"""A submission's answers, tried in a process of their own with limits on time and memory.

This keeps accidents apart. It is no sandbox: the code runs with the teacher's own rights.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from course_lib.classroom.language import say
from course_tools.marking import worker
from course_tools.marking.worker import Mark, Task

_MEMORY = 2_000_000_000  # bytes
_QUIET = {"MPLBACKEND": "Agg", "CUDA_VISIBLE_DEVICES": "-1", "KERAS_BACKEND": "tensorflow"}
_QUIET |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"], "1")


@dataclass(frozen=True)
class Runner:
    checks: Path | None  # a teacher's private ones
    seconds: float  # for each answer
    seed: int

    def marks(self, tasks: list[Task], language: str) -> list[Mark]:
        """After an answer that had to be stopped, the rest get a new process."""
        marks: list[Mark] = []
        while len(marks) < len(tasks):
            marks += self._in_one_process(tasks[len(marks) :], language)
        return marks

    def _in_one_process(self, tasks: list[Task], language: str) -> list[Mark]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            job, desk = Path(folder) / "job.json", Path(folder) / "desk"
            checks = self.checks and str(self.checks.resolve())
            job.write_text(json.dumps([tasks, checks, self.seed, language]))
            desk.mkdir()
            results = [job.with_name(f"{number}.json") for number in range(len(tasks))]
            silent = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
            command = [sys.executable, "-m", worker.__name__, job]
            with psutil.Popen(command, cwd=desk, env={**os.environ, **_QUIET}, **silent) as process:
                reason = self._watch(process, lambda: sum(map(Path.exists, results)))
            marks = []
            with suppress(OSError, ValueError, TypeError):
                for result in results:
                    status, hint, earned, mistake = json.loads(result.read_text())
                    marks.append(Mark(str(status), str(hint)[:3000], int(earned), str(mistake)))
        # Only an answer that began a process is blamed for a crash: another may have caused it.
        if len(marks) < len(tasks) and (reason or not marks):
            marks.append(Mark("stopped", reason or say("It crashed, or ended Python.")))
        return marks

    def _watch(self, process: Any, finished: Callable[[], int]) -> str | None:
        """Wait for the process, and say why if it had to be killed. Its children are killed too."""
        started, done, family = time.monotonic(), 0, {process}
        try:
            while process.poll() is None:
                if (now := finished()) > done:
                    started, done = time.monotonic(), now
                if time.monotonic() > started + self.seconds:
                    return say(
                        "It was still running after {:g} seconds: is there an endless loop?",
                        self.seconds,
                    )
                with suppress(psutil.Error):
                    family.update(process.children(recursive=True))
                    if sum(p.memory_info().rss for p in family if p.is_running()) > _MEMORY:
                        return say("It took more than 2 GB of memory.")
                time.sleep(0.05)
            return None
        finally:
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
