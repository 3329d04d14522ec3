"""What a translator is given to read, and how `course translate` takes its input."""

import io
import sys

import pytest

from course_lib.data import Codec, Tokeniser
from course_lib.data.source_text import SourceCleaner, split_sentences
from course_lib.models import Decoder, TextModel
from course_lib.storage.model_codecs import codecs_of
from course_tools.cli import main


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        (" I like\u00a0 tea. \r\n", "I like tea."),
        ("\ufeffI don’t know， do you？", "I don't know, do you?"),
        ("He said “ﬁne”.", 'He said "fine".'),
        ("I LIKE TEA.", "I like tea."),
        ("WHERE IS TOM? I'M IN BOSTON.", "Where is Tom? I'm in Boston."),
        ("OK.", "OK."),
        ("I watch TV at the café.", "I watch TV at the café."),
        (" \t\u3000", ""),
    ],
)
def test_the_transformer_reads_the_forms_of_its_training_text(typed, usual):
    assert SourceCleaner(codecs_of("transformer")["source"]).clean(typed) == usual


@pytest.mark.parametrize(
    ("trained", "typed"),
    [("c’est l’été", "c'est l'été"), ("他说“好”吗？", '他说"好"吗?'), ("GAT TACA", "GAT TACA")],
)
def test_another_training_text_gives_other_forms(trained, typed):
    codec = Codec.build(Tokeniser("subword"), [trained] * 5, max_size=300)
    assert SourceCleaner(codec).clean(typed) == trained


@pytest.mark.parametrize(
    "text",
    [
        "I am tired.|Let's go home!|Can you call me?",
        "Mr. Smith met J. K. Rowling at 5 p.m. in the U.S. for 3.50 dollars.",
        '"Why?" he asked.|"Stop. Wait."|So did I.|ok... fine',
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text):
    assert split_sentences(text.replace("|", " ")) == text.split("|")


def test_a_shipped_translator_gives_what_it_gives_for_each_clean_sentence():
    decoder = Decoder(TextModel.shipped("transformer"), beam=2)
    sentences = ["I like tea.", "Let's go home.", "Call me tomorrow."]
    alone = decoder.translate(sentences)
    typed = ["I LIKE TEA.", "Let’s go home. \n", " ", " ".join(sentences)]
    assert decoder.translate(typed) == [*alone[:2], "", "".join(alone)]
    (beam,) = decoder.n_best(" ".join(sentences))
    total = sum(part[0].score for part in decoder.n_best(sentences))
    assert len(beam) == 2 and beam[1].score < beam[0].score == pytest.approx(total, abs=1e-4)


def test_translate_answers_each_whole_line_before_it_waits_for_more(capsys, monkeypatch):
    arrivals, answered = [b"Hi.\nThank", b" you.\n\nGo.\n", b"\xff\n"], []

    class OpenPipe(io.BytesIO):
        def read1(self, size):
            answered.append(capsys.readouterr().out.count("\n"))
            return arrivals.pop(0)

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(OpenPipe()))
    assert main(["translate", "seq2seq"]) == 1
    assert answered == [0, 1, 3] and "line 5" in capsys.readouterr().err


def test_translate_reads_utf_16(course):
    plain, wide = (
        course("translate", "seq2seq", stdin="Hi.\nGo.\n".encode(code))
        for code in ("utf-8", "utf-16")
    )
    assert plain == wide and plain[1].count("\n") == 2
