"""Binder and nbgitpuller links to the lessons of a teacher's own copy of the repository."""

import re
from urllib.parse import quote, urlencode, urlsplit

from course_lib.errors import CourseError
from course_lib.files import lessons

_BINDER = "https://mybinder.org/v2"


def lesson_links(repository: str, ref: str, hub: str | None = None) -> dict[str, dict[str, str]]:
    """For each lesson, its "binder" and its "nbgitpuller" link. Nothing is fetched.

    The second pulls the repository into a student's account on the JupyterHub at `hub`.
    Without a hub, it does so in a Binder.
    """
    if not re.fullmatch(r"[^\s~^:?*\[\\]+", ref) or ".." in ref:
        raise CourseError(f"{ref!r} is not the name of a tag, a branch or a commit.")
    host, path = _address(re.sub(r"^git@([^:]+):", r"https://\1/", repository), "repository")
    host, path = re.sub(r"^www\.(?=git(hub|lab)\.com$)", "", host), path.removesuffix(".git")
    if (host == "github.com" and path.count("/") != 1) or not path or "/-/" in path:
        raise CourseError("Give the repository's own address, as in https://github.com/OWNER/NAME.")
    url = f"https://{host}/{path}"
    provider = {"github.com": f"gh/{quote(path)}", "gitlab.com": f"gl/{quote(path, safe='')}"}
    binder = f"{_BINDER}/{provider.get(host, 'git/' + quote(url, safe=''))}/{quote(ref, safe='')}"
    links = {}
    for lesson in lessons():
        pulled = f"lab/tree/{path.split('/')[-1]}/notebooks/{lesson.name}"
        pull = "git-pull?" + urlencode({"repo": url, "branch": ref, "urlpath": pulled})
        links[lesson.stem] = {
            "binder": f"{binder}?{urlencode({'urlpath': f'lab/tree/workspace/{lesson.name}'})}",
            "nbgitpuller": f"{_hub(hub)}/hub/user-redirect/{pull}"
            if hub
            else f"{binder}?{urlencode({'urlpath': pull})}",
        }
    return links


def _hub(url: str) -> str:
    host, path = _address(url, "hub")
    return re.sub(r"(?<!/)(/(hub|user)(/.*)?|/)$", "", f"{urlsplit(url).scheme}://{host}/{path}")


def _address(url: str, what: str) -> tuple[str, str]:
    found = re.fullmatch(r"https?://([\w.:-]+)(/[^\s?#]*)?", url)
    if not found:  # the address is not repeated, since it may hold a password
        raise CourseError(
            f"The {what} needs a plain web address: https://HOST/PATH, with no login."
        )
    return found[1].lower(), (found[2] or "").strip("/")
