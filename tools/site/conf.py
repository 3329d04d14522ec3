"""Sphinx's settings, with alternative text for figures and a search that finds Chinese."""

import json
import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

extensions = ["myst_nb", "sphinxcontrib.katex"]
templates_path = ["templates"]

nb_execution_mode = "off"
nb_merge_streams = True
myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_heading_anchors = 4
highlight_language = "text"
smartquotes = False

katex_css_path = "katex/katex.min.css"  # KaTeX 0.16.22's own, without the older font formats
html_theme = "sphinx_book_theme"
html_theme_options = {
    "article_header_end": ["language.html", "article-header-buttons.html"],
    "footer_content_items": ["edition.html"],
    "navbar_persistent": [],
    "home_page_in_toc": True,
    "use_download_button": False,
    "use_fullscreen_button": False,
}
html_context = {"default_mode": "auto"}
html_static_path = ["static"]
html_css_files = ["course.css"]
html_copy_source = html_use_index = False
html_search_language = "both"

_HAN = "\u4e00-\u9fff"


class SearchBoth(SearchEnglish):
    """Chinese has no spaces, so the index has each character and each pair of neighbours."""

    lang = "both"
    js_splitter_code = rf"""
        var splitQuery = (query) =>
          (query.match(/[{_HAN}]+|(?:(?![{_HAN}])[\p{{L}}\p{{N}}_])+/gu) || []).flatMap((word) =>
            /[{_HAN}]./.test(word) ? [...word.slice(1)].map((c, n) => word[n] + c) : word);
    """

    def split(self, input: str) -> list[str]:
        pairs = re.findall(f"(?=([{_HAN}]{{2}}))", input)
        return re.findall(rf"[{_HAN}]|[^\W{_HAN}]+", input) + pairs


def describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    """MyST-NB takes one alternative text for a cell, and a cell may draw several figures."""
    if (path := Path(doctree["source"])).suffix == ".ipynb":
        texts = json.loads(path.read_bytes())["metadata"]["alt"]
        for image, text in zip(doctree.findall(nodes.image), texts, strict=True):
            image["alt"] = text


def setup(app: Sphinx) -> None:
    app.add_search_language(SearchBoth)
    app.connect("doctree-read", describe_figures)
