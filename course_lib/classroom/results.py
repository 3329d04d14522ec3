"""Results of comparisons that are too long for a lesson. A script in `benchmarks/` makes each."""

import json
from typing import Any

from course_lib.files import bundled, write_atomically


def load_results(name: str) -> Any:
    """What `benchmarks/NAME.py` measured, as it was saved in JSON."""
    return json.loads((bundled("notebooks") / "results" / f"{name}.json").read_bytes())


def save_results(name: str, results: object) -> None:
    text = json.dumps(results, ensure_ascii=False, indent=1)
    write_atomically(bundled("notebooks") / "results" / f"{name}.json", f"{text}\n".encode())
