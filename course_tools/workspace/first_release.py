"""Copies made by release 5ea5206 have no record, so their cells' fingerprints are kept here."""

import json
from pathlib import Path

from course_tools.notebook.record import Fingerprints


def released_cells(name: str) -> Fingerprints:
    """The cells of the notebook `name` in that release. Empty if it had no such notebook."""
    return json.loads(Path(__file__).with_name("5ea5206.json").read_bytes()).get(name, {})
