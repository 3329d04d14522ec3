"""Build the course as a static site that loads nothing from another host."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.files import LANGUAGES, bundled
from course_tools.links import COLAB, repository_url, require_ref
from course_tools.site.pages import DOWNLOADS, Edition
from course_tools.workspace.handout import hand_out

# Without this file, GitHub Pages leaves out the folders that begin with "_". It lists our files.
_MARK = ".nojekyll"


def build(out: Path, repository: str | None = None, ref: str = "HEAD") -> None:
    """An earlier build in `out` is replaced once the new one is whole. Other files there stay."""
    ours = (out / _MARK).exists() and (out / DOWNLOADS).is_dir()
    if out.exists() and not ours and (out.is_file() or any(out.iterdir())):
        raise CourseError(f"{out} exists, and is not this site; choose another --out.")
    require_ref(ref)
    repository = repository and repository_url(repository)
    with tempfile.TemporaryDirectory() as folder:
        scratch, site, builds = Path(folder), Path(folder, "site"), []
        editions = [Edition(language, repository, ref) for language in LANGUAGES]
        for edition in editions:
            edition.write(source := scratch / edition.language)
            sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
            sphinx += ["-c", str(Path(__file__).parent), "-d", f"{source}-trees"]
            sphinx += ["-D", f"language={edition.locale}", "-D", f"html_title={edition.title}"]
            sphinx += [str(source), str(site / edition.folder)]
            builds.append(subprocess.Popen(sphinx, cwd=bundled("")))
        if any([process.wait() for process in builds]):
            raise CourseError("Sphinx found the faults above, so the site was not written.")
        for edition in editions:
            here, language = site / edition.folder, edition.language
            hand_out(here / DOWNLOADS, language=language)
            if repository:
                installed = None if ref == "HEAD" else ref
                hand_out(here / COLAB, language=language, repository=repository, ref=installed)
        shutil.rmtree(site / "jupyter_execute", ignore_errors=True)  # MyST-NB's working folder
        replace_build(site, out)


def replace_build(site: Path, out: Path) -> None:
    def files(folder: Path) -> set[str]:
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}

    earlier = (out / _MARK).read_text("utf-8").splitlines() if (out / _MARK).exists() else []
    built = files(site)
    for name in files(out).intersection(earlier) - built:
        (out / name).unlink()
    (site / _MARK).write_text("\n".join(sorted(built)), "utf-8")
    shutil.copytree(site, out, dirs_exist_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser("start.py site", description=__doc__)
    add = parser.add_argument
    add("--repository", metavar="URL", help="your public copy; adds Binder and Colab buttons")
    add("--ref", default="HEAD", metavar="BRANCH", help="the branch or tag that they install")
    add("--out", type=Path, default=bundled("site"), metavar="FOLDER", help="default: site/")
    args = parser.parse_args()
    try:
        build(args.out, args.repository, args.ref)
    except (CourseError, OSError) as error:
        sys.exit(str(error))
    print(f"Open {args.out / 'index.html'}")


if __name__ == "__main__":
    main()
