"""Print Binder, nbgitpuller, Colab and Kaggle links for each notebook."""

import argparse
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.progress import note


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("repository", metavar="REPO_URL", help="your own public copy of the course")
    add("--ref", required=True, metavar="BRANCH", help="only nbgitpuller needs a branch")
    add("--hub", metavar="URL", help="your JupyterHub, for nbgitpuller (default: Binder)")
    add("--handout", type=Path, metavar="FOLDER", help="REPO_URL holds this handout; needs --hub")


def run(args: argparse.Namespace) -> None:
    from course_tools import links

    if args.handout:
        names = sorted(path.name for path in args.handout.glob("*.ipynb"))
        if not names or not args.hub:
            raise CourseError("--handout needs a folder with notebooks, and --hub.")
        pulls = links.handout_links(args.repository, args.ref, args.hub, names)
        table = {name: {"nbgitpuller": url} for name, url in pulls.items()}
    else:
        table = links.lesson_links(args.repository, args.ref, args.hub)
        for name, row in table.items():
            row |= links.hosted_links(args.repository, args.ref, f"{links.COLAB}/{name}.ipynb")
    for lesson, row in table.items():
        print(lesson)
        for kind, url in row.items():
            print(f"  {kind:12} {url}")
    if any("colab" in row for row in table.values()):
        command = f"course handout {links.COLAB} --colab {args.repository} --ref {args.ref}"
        note(f"For Colab and Kaggle, run `{command}`, and push that folder to {args.ref}.")
    if links.is_commit(args.ref):
        note(links.NO_COMMITS.format(args.ref))
    else:
        note(f"{args.ref} must be a branch: with a tag, nbgitpuller fails on the second click.")
