"""Links that open the notebooks of a teacher's own repository on Binder, a hub, Colab or Kaggle."""

import re
from collections.abc import Sequence
from urllib.parse import quote, urlencode, urlsplit

from course_lib.errors import CourseError
from course_lib.files import in_repository, notebooks

_BINDER = "https://mybinder.org/v2"
COLAB = "colab"  # the folder in the repository that has the copies from `course handout --colab`
NO_COMMITS = "{} is a commit, which nbgitpuller cannot pull. For its links, give a branch."


def lesson_links(repository: str, ref: str, hub: str | None = None) -> dict[str, dict[str, str]]:
    """For each notebook, its "binder" and "nbgitpuller" links. Nothing is fetched.

    The second pulls the repository into a student's account on the JupyterHub at `hub`. Without a
    hub, it does so in a Binder. A commit has no such link, so with `hub` it is refused.
    """
    require_ref(ref)
    url = repository_url(repository)
    binder = f"{_BINDER}/{_binder_name(url)}/{quote(ref, safe='')}"
    links = {}
    for notebook in notebooks():
        row = {"binder": _on_binder(binder, f"lab/tree/workspace/{notebook.name}")}
        if hub or not is_commit(ref):
            pull = _pull(url, ref, in_repository(notebook))
            row["nbgitpuller"] = _on_hub(hub, pull) if hub else _on_binder(binder, pull)
        links[notebook.stem] = row
    return links


def handout_links(repository: str, ref: str, hub: str, names: Sequence[str]) -> dict[str, str]:
    """An nbgitpuller link for each of the notebooks `names`, at the top of the repository."""
    require_ref(ref)
    return {name: _on_hub(hub, _pull(repository_url(repository), ref, name)) for name in names}


def hosted_links(repository: str, ref: str, file: str) -> dict[str, str]:
    """The "colab" and "kaggle" links of a file. None, unless the repository is on GitHub."""
    host, path = _split(repository_url(repository), "repository")
    if host != "github.com":
        return {}
    blob = quote(f"{path}/blob/{ref}/{file}")
    return {
        "colab": f"https://colab.research.google.com/github/{blob}",
        "kaggle": f"https://kaggle.com/kernels/welcome?src=https://github.com/{blob}",
    }


def repository_url(repository: str) -> str:
    """The plain web address, from any of the forms that a repository's page offers."""
    host, path = _split(re.sub(r"^git@([^:]+):", r"https://\1/", repository), "repository")
    if host in ("www.github.com", "www.gitlab.com"):
        host = host.removeprefix("www.")
    path = path.removesuffix(".git")
    is_inner_page = "/-/" in path or (host == "github.com" and path.count("/") != 1)
    if not path or is_inner_page:
        raise CourseError("Give the repository's own address, as in https://github.com/OWNER/NAME.")
    return f"https://{host}/{path}"


def require_ref(ref: str) -> None:
    if not re.fullmatch(r"[^\s~^:?*\[\\]+", ref) or ".." in ref:
        raise CourseError(f"{ref!r} is not the name of a tag, a branch or a commit.")


def is_commit(ref: str) -> bool:
    """Whether `ref` looks like a hash. Digits alone are more likely a branch named by a date."""
    return bool(re.fullmatch(r"[0-9a-f]{7,40}", ref)) and not ref.isdecimal()


def _binder_name(url: str) -> str:
    host, path = _split(url, "repository")
    if host == "github.com":
        return f"gh/{quote(path)}"
    if host == "gitlab.com":
        return f"gl/{quote(path, safe='')}"
    return f"git/{quote(url, safe='')}"


def _on_binder(binder: str, page: str) -> str:
    return f"{binder}?{urlencode({'urlpath': page})}"


def _pull(url: str, branch: str, file: str) -> str:
    """The page of a Jupyter server at which nbgitpuller pulls a repository and opens `file`."""
    if is_commit(branch):
        raise CourseError(NO_COMMITS.format(branch))
    pulled = f"lab/tree/{url.split('/')[-1]}/{file}"
    return "git-pull?" + urlencode({"repo": url, "branch": branch, "urlpath": pulled})


def _on_hub(url: str, pull: str) -> str:
    host, path = _split(url, "hub")
    # The teacher may have copied the address of any page of the hub.
    hub = re.sub(r"(?<!/)(/(hub|user)(/.*)?|/)$", "", f"{urlsplit(url).scheme}://{host}/{path}")
    return f"{hub}/hub/user-redirect/{pull}"


def _split(url: str, what: str) -> tuple[str, str]:
    """The host and the path of a web address. `what` names it in the refusal."""
    found = re.fullmatch(r"https?://([\w.:-]+)(/[^\s?#]*)?", url)
    if not found:  # the address is not repeated, since it may hold a password
        raise CourseError(
            f"The {what} needs a plain web address: https://HOST/PATH, with no login."
        )
    return found[1].lower(), (found[2] or "").strip("/")
