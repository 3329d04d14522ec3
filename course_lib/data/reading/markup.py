"""Sentences without what surrounds them in TMX, in IWSLT's and WMT's files, and in subtitles."""

import html
import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from course_lib.data.reading.textfile import cut_lines, require_lines
from course_lib.errors import CourseError

_START = 10_000  # characters in which a format must show itself
_XML = re.compile(r"\s*<(\?xml|!DOCTYPE|tmx|mteval)\b[^>]*>\s*[<\]]")
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_FORMATTING = {"bpt", "ept", "it", "ph", "ut"}  # TMX's elements for the codes of another program

_TAGGED = re.compile(r"^ *<(seg[ >]|talkid>)", re.MULTILINE)
_SEGMENT_TAG = re.compile(r"</?seg\b[^>]*>")
_OTHER_TAGS = re.compile(r"<(?!unk>).*>")
_ENTITY = re.compile(r"&#?\w+;")

_TIMES = re.compile(r" *[\d:]+:\d\d[,.]\d+ *--> *\d")
_SUBTITLES = re.compile(rf"\s*(WEBVTT|\d+ *[\r\n]+{_TIMES.pattern})")  # or SubRip's first number
_OTHER_SUBTITLES = re.compile(r"\s*(\[Script Info\]|(\[[a-z]+:[^]]*\]\s*)*\[\d\d:\d\d\.\d+\])")
_STYLE = re.compile(r"</?\w[^>]*>|\{\\[^}]*\}")


def is_tmx(content: str) -> bool:
    return bool(_XML.match(content)) and "<tmx" in content[:_START]


def is_subtitles(content: str) -> bool:
    return bool(_SUBTITLES.match(content) or _OTHER_SUBTITLES.match(content))


def tmx_records(name: str, content: str) -> Iterator[dict[str, str]]:
    """The sentences of each translation unit by language, with the file's source language first."""
    source = ""
    for tag, element in _elements(name, content):
        if tag == "header":
            source = element.get("srclang", "").lower()
        elif tag == "tu":
            record = {}
            for variant in element.iterfind("{*}tuv"):
                language = variant.get(_LANGUAGE) or variant.get("lang", "")
                record[language.lower()] = "".join(map(_sentence, variant.iterfind("{*}seg")))
            element.clear()
            yield {source: record[source]} | record if source in record else record


def lines_without_tags(name: str, content: str, notes: list[str]) -> list[str]:
    """The lines of a text, or its sentences alone if it is from IWSLT or WMT, which `notes` say."""
    if is_tmx(content):
        raise CourseError(f"{name} is TMX, which is read only as one table of pairs.")
    if _XML.match(content):
        lines = [_sentence(element) for tag, element in _elements(name, content) if tag == "seg"]
        if not lines:
            raise CourseError(f"{name} is XML with no <seg> elements; save it as plain text.")
    elif _TAGGED.search(content[:_START]):  # these have no root and a bare &, so are not XML
        lines = []
        for line in cut_lines(content, name):
            if _SEGMENT_TAG.search(line) or not _OTHER_TAGS.fullmatch(line.strip()):
                lines.append(_unescape(_SEGMENT_TAG.sub("", line)).strip(" "))
    else:
        return cut_lines(content, name)
    notes.append(f"The tags in {name} were removed, and its sentences are counted as lines.")
    return lines


def subtitle_lines(name: str, content: str) -> Iterator[tuple[int, str]]:
    """The words of each subtitle, with the number of the line that has its times."""
    if _OTHER_SUBTITLES.match(content):
        raise CourseError(f"{name} is ASS subtitles or LRC lyrics; save it as .srt or plain text.")
    subtitles: dict[int, list[str]] = {}
    current = 0  # between two subtitles
    for number, line in enumerate(cut_lines(content, name), 1):
        if _TIMES.match(line):
            current = number
        elif not line.strip():
            current = 0
        elif current:
            subtitles.setdefault(current, []).append(_STYLE.sub("", line).strip())
    for number, lines in subtitles.items():
        yield number, _unescape(" ".join(lines))


def _elements(name: str, content: str) -> Iterator[tuple[str, Element]]:
    """Each element as it ends, with its tag without a namespace."""
    require_lines(name, content.count("</tu>") or content.count("</seg>"))
    try:
        for _, element in iterparse(io.StringIO(content.lstrip())):
            yield element.tag.rpartition("}")[2], element
    except ParseError as error:
        raise CourseError(f"{name} is not valid XML: {error}.") from None
    except DefusedXmlException:
        raise CourseError(f"{name} defines its own entities, which are not read.") from None


def _sentence(segment: Element) -> str:
    for element in segment.iter():
        if element.tag.rpartition("}")[2] in _FORMATTING:
            element.text = ""
    return re.sub("[ \t\r\n]+", " ", "".join(segment.itertext())).strip()


def _unescape(line: str) -> str:
    """Only whole entities: `html.unescape` alone would find &not in "this&nothing"."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), line)
