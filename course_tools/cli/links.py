"""Print Binder, nbgitpuller, Colab and Kaggle links for each notebook."""

import argparse
import re
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.progress import note


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("repository", metavar="REPO_URL", help="your own public copy of the course")
    add("--ref", required=True, metavar="BRANCH", help="a tag also works, except for nbgitpuller")
    add("--hub", metavar="URL", help="your JupyterHub, for nbgitpuller (default: Binder)")
    add("--handout", type=Path, metavar="FOLDER", help="REPO_URL holds this handout; needs --hub")


def run(args: argparse.Namespace) -> None:
    from course_tools.links import COLAB, handout_links, hosted_links, lesson_links

    if args.handout:
        names = sorted(path.name for path in args.handout.glob("*.ipynb"))
        if not names or not args.hub:
            raise CourseError("--handout needs a folder with notebooks, and --hub.")
        pulls = handout_links(args.repository, args.ref, args.hub, names)
        table = {name: {"nbgitpuller": url} for name, url in pulls.items()}
    else:
        table = lesson_links(args.repository, args.ref, args.hub)
        for name, links in table.items():
            links |= hosted_links(args.repository, args.ref, f"{COLAB}/{name}.ipynb")
    for lesson, links in table.items():
        print(lesson)
        for kind, url in links.items():
            print(f"  {kind:12} {url}")
    if any("colab" in links for links in table.values()):
        command = f"course handout {COLAB} --colab {args.repository} --ref {args.ref}"
        note(f"For Colab and Kaggle, run `{command}`, and push that folder to {args.ref}.")
    seems_fixed = re.fullmatch(r"v?\d+(\.\d+)*|[0-9a-f]{7,40}", args.ref)
    doubt = "looks like a tag or a commit" if seems_fixed else "must be a branch"
    note(f"{args.ref} {doubt}: with a tag, an nbgitpuller link fails on the second click.")
