"""Replace your copy of a lesson with a fresh one. The old file is kept."""

import argparse
from pathlib import Path


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lesson", type=Path, metavar="LESSON", help="its number, such as 02, or its file")
    add("--workspace", type=Path, metavar="FOLDER", help="default: the one that you are working in")


def run(args: argparse.Namespace) -> None:
    from course_lib.files import notebooks, number_of
    from course_tools.workspace.folders import find_workspace
    from course_tools.workspace.manual import refresh_manual
    from course_tools.workspace.material import choose
    from course_tools.workspace.replacing import reset

    originals = {number_of(path): path for path in notebooks()}
    (lesson,) = choose(originals, [args.lesson.name]).values()
    folder_in_path = args.lesson.parent if len(args.lesson.parts) > 1 else None
    workspace = find_workspace(args.workspace or folder_in_path)
    refresh_manual(workspace)
    print(f"Your work is in {workspace}.")
    print(reset(workspace, lesson))
    print("If the lesson is open in JupyterLab, choose File, Reload Notebook from Disk in its tab.")
