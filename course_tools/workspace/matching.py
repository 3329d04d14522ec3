"""Find which of a student's cells came from the lesson, and whether they have been edited.

An id usually tells. But cutting, splitting and merging give cells new ids, and some editors save
none, so a cell that has lost its id is recognised by its text. Throughout, `old` is the lesson as
it was handed out, and `new` is the lesson today.
"""

from dataclasses import dataclass
from itertools import combinations

from nbformat import NotebookNode

from course_tools.notebook.document import fingerprint
from course_tools.notebook.record import Fingerprints

_REACH = 5  # how far apart the pieces of a split cell may lie


@dataclass
class Match:
    cell: NotebookNode
    origin: str | None = None  # the id of the lesson's cell, unless this one is the student's own
    intact: bool = False  # whether it holds the course's text and nothing else


def match_cells(cells: list[NotebookNode], old: Fingerprints, new: Fingerprints) -> list[Match]:
    """Match by id, then by text, and then join the pieces of cells that were split."""
    by_id = []
    unseen = {*old, *new}
    for cell in cells:
        if cell.id in unseen:
            unseen.remove(cell.id)
            intact = fingerprint(cell) in (old.get(cell.id), new.get(cell.id))
            by_id.append(Match(cell, cell.id, intact))
        else:
            by_id.append(Match(cell))

    matches = []
    lost = [origin for origin in old if origin in unseen]
    for match in by_id:
        parts = _match_by_text(match, old, lost) if lost and not match.intact else []
        matches += parts or [match]
        lost = [origin for origin in lost if all(part.origin != origin for part in parts)]

    intact_ids = {match.origin for match in matches if match.intact}
    changed = [key for key in old if new.get(key) != old[key] and key not in intact_ids]
    return _join_pieces(matches, {old[origin]: origin for origin in changed})


def _match_by_text(match: Match, old: Fingerprints, lost: list[str]) -> list[Match]:
    """The lesson's cells, if this is just one or more of them end to end. Otherwise nothing."""
    wanted = {old[origin]: origin for origin in reversed(lost)}  # of equal cells, the first wins
    if match.origin in old:
        wanted[old[match.origin]] = match.origin
    parts = []
    part = NotebookNode(id="", cell_type=match.cell.cell_type, source="", metadata={})
    for line in match.cell.source.split("\n"):
        part.source += f"{line}\n"
        if origin := wanted.pop(fingerprint(part), None):
            parts.append(Match(part, origin, intact=True))
            part = NotebookNode(id="", cell_type=match.cell.cell_type, source="", metadata={})
    return [] if part.source.strip() else parts


def _join_pieces(matches: list[Match], wanted: dict[str, str]) -> list[Match]:
    """Make one match of the pieces of each cell that was split but not edited.

    `wanted` has the ids of the cells to look for, by their fingerprints.
    """
    ids_in_copy = {match.origin for match in matches}
    joined: set[int] = set()  # the positions of pieces that are now part of an earlier match
    for start, first in enumerate(matches):
        if first.intact or start in joined:
            continue
        near = range(start + 1, min(start + 1 + _REACH, len(matches)))
        loose = [n for n in near if not matches[n].intact and n not in joined]
        for others in (some for size in range(1, _REACH) for some in combinations(loose, size)):
            pieces = [first, *(matches[n] for n in others)]
            together = fingerprint(*(piece.cell for piece in pieces))
            if together not in wanted:
                continue
            # If the cell's id is still in the copy, a piece must have it. None may have another.
            origin = wanted[together]
            allowed_ids = {origin} if origin in ids_in_copy else set()
            if {piece.origin for piece in pieces if piece.origin} == allowed_ids:
                source = "\n".join(piece.cell.source for piece in pieces)
                matches[start] = Match(NotebookNode(first.cell, source=source), origin, intact=True)
                joined.update(others)
                del wanted[together]
                break
    return [match for n, match in enumerate(matches) if n not in joined]
