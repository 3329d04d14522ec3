"""`course handout`: a folder of notebooks for a class, with the pages that they link to."""

import os
from collections.abc import Sequence
from pathlib import Path

from course_lib.classroom.workspace_settings import HANDOUT, MANUAL, read_settings, write_language
from course_lib.errors import CourseError
from course_lib.files import write_atomically
from course_tools.marking.scheme import Scheme
from course_tools.workspace import colab
from course_tools.workspace.copies import handout_copy, prose, without_solutions
from course_tools.workspace.folders import holds_originals, is_workspace
from course_tools.workspace.links import manual_page, places, targets
from course_tools.workspace.manual import write_manual
from course_tools.workspace.material import Material, choose, materials
from course_tools.workspace.record import as_bytes


def hand_out(
    folder: Path,
    only: Sequence[str] = (),
    *,
    language: str | None = None,
    own: Path | None = None,
    repository: str | None = None,
    ref: str | None = None,
) -> dict[str, bool]:
    """Returns whether each notebook was written. One that is there already is never replaced.

    With a `repository`, the copies are for Colab, and install the course from it.
    """
    _require_handout(folder, own)
    before = read_settings(folder).handout
    language = language or before or "en"
    if before not in ("", language) and any(folder.glob("*.ipynb")):
        raise CourseError(f"{folder} is in another language; give each language its own folder.")
    everything = materials(own, language)
    chosen = list((choose(everything, only) if only else everything).values())
    for found in chosen:
        Scheme.of(found).try_own_checks()
    if repository:
        pages, copies = {}, [colab.copy_of(found, repository, ref) for found in chosen]
    else:
        present = [m for m in everything.values() if m in chosen or (folder / m.name).exists()]
        pages = _linked_pages(present)
        coming = {*pages, *(found.name for found in chosen)}
        copies = [handout_copy(found, folder, coming) for found in chosen]
    write_language(folder / HANDOUT, language)
    if pages:
        write_manual(folder, pages)
    news = {found.name: not os.path.lexists(folder / found.name) for found in chosen}
    for (name, new), copy in zip(news.items(), copies, strict=True):
        if new:
            write_atomically(folder / name, as_bytes(copy))
    return news


def _require_handout(folder: Path, own: Path | None) -> None:
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file, not a folder.")
    here = folder.resolve()
    if any(map(holds_originals, [here, *here.parents])) or (own and own.resolve() == here):
        raise CourseError(f"{folder} holds the notebooks with their solutions; name a new folder.")
    if is_workspace(folder) and not read_settings(folder).handout:
        raise CourseError(f"{folder} is a workspace, which may have solutions; name a new folder.")


def _linked_pages(notebooks: list[Material]) -> dict[str, bytes]:
    """The pages of the manual that these notebooks link to, with no links that lead further."""
    linked = {found.page for found in notebooks}
    for found in notebooks:
        for cell in prose(without_solutions(found)):
            linked.update(target for target, _ in targets(cell.source, found.page))
    moved = {page: place for page, place in places().items() if page in linked}
    return {
        place: manual_page(page, moved)
        for page, place in moved.items()
        if place.startswith(MANUAL) and place.endswith(".md")
    }
