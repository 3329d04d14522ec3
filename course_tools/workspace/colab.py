"""A copy for Colab or Kaggle: its first cell installs the course, and its links go to the web."""

from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from course_lib.files import bundled
from course_tools.links import repository_url, require_ref
from course_tools.workspace.copies import as_handout, prose, without_solutions
from course_tools.workspace.links import rewrite_links
from course_tools.workspace.material import Material

# It is a function so that it leaves no name behind that an answer might use.
_INSTALL = """\
# Run this first. It installs the course, and keeps this machine's TensorFlow, Keras and NumPy.
def install_course(source, language):
    import os
    import subprocess
    import sys

    os.environ["COURSE_LANGUAGE"] = language
    for step in (["pip", "install", "--quiet", "--no-deps", source], ["course_lib.hosted"]):
        done = subprocess.run([sys.executable, "-m", *step], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"The course was not installed. Is the internet on?\\n{done.stderr}")
    print(done.stdout, end="")


"""


def copy_of(found: Material, repository: str, ref: str | None) -> NotebookNode:
    url, notebook = repository_url(repository), without_solutions(found)
    require_ref(ref or "HEAD")

    def on_the_web(target: str, anchor: str) -> str | None:
        if not bundled(target).exists():
            return None
        page = f"{url}/blob/{quote(ref or 'HEAD')}/{target}#{anchor}".rstrip("#")
        return page if target.endswith(".md") else ""  # a stored lesson links to its solutions

    for cell in prose(notebook):
        cell.source = rewrite_links(cell.source, found.page, on_the_web)
    source = f"git+{url}@{ref}" if ref else f"git+{url}"
    call = f"install_course({source!r}, {found.language!r})"
    notebook.cells.insert(0, new_code_cell(_INSTALL + call, id="install"))
    return as_handout(notebook, found)
