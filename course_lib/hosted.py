"""On Colab or Kaggle: install what the course needs and the host lacks, and change nothing else.

The first cell of a `course handout --colab` copy runs this, after installing the course alone.
"""

import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

# The host has its own notebook interface, and runs no tests.
_NOT_NEEDED = ("jupyterlab", "nbval", "pytest", "hypothesis")


def missing(installed: dict[str, str]) -> list[str]:
    """The course's requirements of which the host has no version."""
    names = {*installed, *(["tensorflow-cpu"] if "tensorflow" in installed else [])}
    return [
        f"{need.name}{need.specifier}"
        for need in map(Requirement, metadata.requires("sequence-models-course") or [])
        if (not need.marker or need.marker.evaluate({"extra": ""}))
        and canonicalize_name(need.name) not in names
        and not need.name.startswith(_NOT_NEEDED)
    ]


def main() -> int:
    found = reversed(
        [d for d in metadata.distributions() if d.name]
    )  # the first on the path counts
    installed = {str(canonicalize_name(d.name)): d.version for d in found}
    if needs := missing(installed):
        with tempfile.TemporaryDirectory() as folder:
            kept = Path(folder, "kept.txt")
            valid = (f"{n}=={v}" for n, v in installed.items() if _is_standard(v))
            kept.write_text("\n".join(valid), "utf-8")
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "-c", str(kept)]
            if status := subprocess.call([*pip, *needs]):
                return status
    print("The course is installed.")
    return 0


def _is_standard(version: str) -> bool:
    """Ubuntu's own packages have versions that pip refuses in a constraint."""
    try:
        return bool(Version(version))
    except InvalidVersion:
        return False


if __name__ == "__main__":
    sys.exit(main())
