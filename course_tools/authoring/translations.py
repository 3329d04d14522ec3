"""List what the Chinese edition lacks, or has in an older form, with the English change beside it.

    python -m course_tools.authoring.translations [NAME...]

NAME is the start of a file's name, such as 02, A1, README or messages. Exits with 1 on a fault.
"""

import difflib
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from nbformat import NotebookNode

from course_lib.files import bundled, in_repository, notebooks
from course_tools.authoring import messages
from course_tools.workspace import record
from course_tools.workspace.editions import described, read_pieces, translation_of
from course_tools.workspace.links import anchors, targets

PAGES = ["README.md", *(f"docs/{name}.md" for name in ["glossary", "teaching", "from-the-book"])]
PAGES += ["docs/networks.md"]
_NOTE = re.compile(r"(?m)^> 注：.*")  # a translator's addition, which is not compared
_CODE = re.compile(r"(?ms)^```.*?^```|`[^`\n]+`")
_MATHS = re.compile(r"(?s)\$\$.+?\$\$|\$[^$\n]+\$")
_NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)(?:\s*(million|billion|万|亿)|(M)\b)?")
_SCALES = {"": 1, "M": 10**6, "million": 10**6, "billion": 10**9, "万": 10**4, "亿": 10**8}


def originals() -> list[Path]:
    return [*notebooks(), *map(bundled, PAGES)]


def english_pieces(path: Path, content: bytes | None = None) -> dict[str, NotebookNode]:
    """A notebook's cells of prose and its alternative texts, or a page's sections, by id."""
    content = content or path.read_bytes()
    if path.suffix == ".ipynb":
        cells = record.parse(content).cells
        pieces = (
            (c.id, c) if c.cell_type != "code" else (f"{c.id}-alt", described(c)) for c in cells
        )
        return {key: cell for key, cell in pieces if cell.source}
    sections = re.findall(r"(?ms)^#+ (?:^```.*?^```|(?!^#+ ).)*", content.decode())
    return {
        re.sub(r"\W+", "-", text.partition("\n")[0].lower()).strip("-"): NotebookNode(
            cell_type="markdown", source=text.strip()
        )
        for text in sections
    }


def faults(path: Path) -> Iterator[str]:
    english, chinese = english_pieces(path), read_pieces(translation_of(path, "zh"))
    yield from (f"{key} is no longer in the English." for key in chinese if key not in english)
    for key, cell in english.items():
        mark = f"<!-- {key} {(now := record.fingerprint(cell))} -->"
        then, text = chinese.get(key, ("", ""))
        if not text:
            yield f"{key} is not translated. Begin it with this line:\n{mark}\n{cell.source}"
        elif then != now:
            change = _change(_earlier(path, key, then), cell.source)
            yield f"{key} is stale. Revise it, and change its first line to\n{mark}\n{change}"
        else:
            yield from (f"{key}: {fault}" for fault in differences(cell.source, text, path))


def differences(english: str, chinese: str, path: Path) -> Iterator[str]:
    """What a translation must keep, and what would not render."""
    ours, theirs = _facts(english, path), _facts(_NOTE.sub("", chinese), path)
    for kind in ours:
        for side, only in (
            ("English", ours[kind] - theirs[kind]),
            ("Chinese", theirs[kind] - ours[kind]),
        ):
            if only:
                yield f"only the {side} has the {kind} {', '.join(only.elements())}"
    if not re.search("[\u4e00-\u9fff]", chinese) and re.search("[a-z]{4}", _words(english)):
        yield "it has no Chinese"
    html = MarkdownIt().enable("table").render(_MATHS.sub("x", _CODE.sub("x", chinese)))
    if unclosed := re.search(r".{0,12}\*\*.{0,12}", html):
        yield f"bold does not render at {unclosed[0]!r}; put the punctuation outside the stars"
    if found := re.search(r"[\u4e00-\u9fff][,;:?!](?= |[\u4e00-\u9fff]|$)", _words(chinese)):
        yield f"{found[0]!r} needs Chinese punctuation"
    for term in re.findall(r"\*\*(.+?)\*\*", english) if path.suffix == ".ipynb" else []:
        forms = _glossary().get(term.lower().removesuffix("s"), [])
        if forms and not any(form in chinese for form in forms):
            yield f"the glossary's Chinese for {term!r} is {' or '.join(forms)}"


def _facts(text: str, path: Path) -> dict[str, Counter[str]]:
    """A sentence may repeat a name or a symbol more often in Chinese, but not a number."""
    code = [re.sub(r"(?m) +# .*$", "", span) for span in _CODE.findall(text)]  # without comments
    links = [_in_english(*link) for link in targets(text, in_repository(path))]
    numbers = _NUMBER.findall(_words(text))
    values = (Decimal(n.replace(",", "")) * _SCALES[word or m] for n, word, m in numbers)
    return {
        "formula": Counter({"".join(m.split()) for m in _MATHS.findall(_CODE.sub("", text))}),
        "code": Counter(set(code)),
        "link": Counter({*links, *re.findall(r"\]\((\w+:[^\s)]+)", text)}),
        "number": Counter(f"{value.normalize():f}" for value in values),
        "markup": Counter(re.findall(r"(?m)^#+(?= )|^\||</?details>", _CODE.sub("", text))),
    }


def _words(text: str) -> str:
    return re.sub(r"\]\([^\s()]*\)", "]", _MATHS.sub(" ", _CODE.sub(" ", text)))


def _in_english(target: str, anchor: str) -> str:
    english = target.replace(".zh.md", ".md")
    if english != target and anchor:
        same = zip(anchors(bundled(target)), anchors(bundled(english)), strict=False)
        anchor = dict(same).get(anchor, f"{anchor} (which is not in {target})")
    return f"{english}#{anchor}".rstrip("#")


@cache
def _glossary() -> dict[str, list[str]]:
    rows = re.findall(r"(?m)^\| (.+?) \|.*\| (.+) \|$", bundled(PAGES[1]).read_text("utf-8"))
    return {
        term.lower().removesuffix("s"): re.split(
            "[（）]", re.sub(" (算法|函数|值|格式|编码|模型|优化器)$|的$|）$", "", zh)
        )
        for term, zh in rows
    }


def _earlier(path: Path, key: str, fingerprint: str) -> str:
    """The English that was translated, from git's history if that has it."""

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", *arguments], cwd=bundled(""), capture_output=True).stdout

    for commit in git("log", "--format=%H", "--", in_repository(path)).decode().split():
        cell = english_pieces(path, git("show", f"{commit}:{in_repository(path)}")).get(key)
        if cell and record.fingerprint(cell) == fingerprint:
            return cell.source
    return ""


def _change(before: str, after: str) -> str:
    old, new = (re.split(r"\n+|(?<=[.?!]) ", text) if text else [] for text in (before, after))
    return "\n".join(line for line in difflib.ndiff(old, new) if line[0] in "+-")


def main(names: list[str]) -> int:
    starts = tuple(names or [""])
    found = {
        translation_of(p, "zh"): [*faults(p)] for p in originals() if p.name.startswith(starts)
    }
    if "messages".startswith(starts):
        found[messages.CATALOGUE] = [*messages.faults()]
    for path, texts in found.items():
        for text in texts:
            print(f"{in_repository(path)}: {text}\n")
    print(f"{sum(map(len, found.values()))} faults in {len(found)} files.")
    return int(any(found.values()) or not found)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
