"""Which of a student's cells came from the lesson, and whether they have been edited.

An id usually tells. But cutting, splitting and merging give cells new ids, and some editors save
none, so a cell that has lost its id is recognised by its text.
"""

from dataclasses import dataclass
from itertools import combinations

from nbformat import NotebookNode

from course_tools.workspace.record import fingerprint

_REACH = 5  # how far apart the pieces of a split cell may lie


@dataclass
class Match:
    cell: NotebookNode
    origin: str | None = None  # the id of the lesson's cell, unless this one is the student's own
    intact: bool = False  # whether it holds the course's text and nothing else


def match_cells(
    cells: list[NotebookNode], then: dict[str, str], now: dict[str, str]
) -> list[Match]:
    """`then` and `now` hold the fingerprint for each id, as handed out and as it is today."""
    matches, absent = [], then | now
    for cell in cells:
        if absent.pop(cell.id, None):
            intact = fingerprint(cell) in (then.get(cell.id), now.get(cell.id))
            matches.append(Match(cell, cell.id, intact))
        else:
            matches.append(Match(cell))
    lost = {origin: then[origin] for origin in then if origin in absent}
    matches = [part for match in matches for part in _by_text(match, then, lost)]
    intact_ids = {match.origin for match in matches if match.intact}
    changed = {text: key for key, text in then.items() if now.get(key) != text}
    return _rejoined(matches, {text: key for text, key in changed.items() if key not in intact_ids})


def _by_text(match: Match, then: dict[str, str], lost: dict[str, str]) -> list[Match]:
    """The lesson's cells, if this is just one or more of them end to end. They leave `lost`."""
    if match.intact or not lost:
        return [match]
    wanted = {text: origin for origin, text in reversed(lost.items())}
    if match.origin in then:
        wanted[then[match.origin]] = match.origin
    parts, part = [], NotebookNode(cell_type=match.cell.cell_type, source="")
    for line in match.cell.source.split("\n"):
        part.source += f"{line}\n"
        if origin := wanted.pop(fingerprint(part), None):
            parts.append(Match(part, origin, intact=True))
            part = NotebookNode(cell_type=part.cell_type, source="")
    if part.source.strip() or not parts:
        return [match]
    for found in parts:
        lost.pop(str(found.origin), None)
    return parts


def _rejoined(matches: list[Match], wanted: dict[str, str]) -> list[Match]:
    """With one match for all pieces of each cell in `wanted` that was split but not edited."""
    taken = {match.origin for match in matches}
    dropped: set[int] = set()
    for start, first in enumerate(matches):
        if first.intact or start in dropped:
            continue
        near = range(start + 1, min(start + 1 + _REACH, len(matches)))
        loose = [n for n in near if not matches[n].intact and n not in dropped]
        for rest in (some for size in range(1, _REACH) for some in combinations(loose, size)):
            pieces = [first, *(matches[n] for n in rest)]
            origin = wanted.get(text := fingerprint(*(piece.cell for piece in pieces)))
            owners = {piece.origin for piece in pieces} - {None}
            if origin and owners == {origin} & taken:
                cell = NotebookNode(first.cell, source="\n".join(p.cell.source for p in pieces))
                matches[start] = Match(cell, wanted.pop(text), intact=True)
                dropped.update(rest)
                break
    return [match for n, match in enumerate(matches) if n not in dropped]
