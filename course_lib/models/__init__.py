"""The networks, decoding, and the saved-model folder. Importing this loads TensorFlow."""

from course_lib.models.decoding import Decoder, generate
from course_lib.models.language_model import LanguageModel, LanguageModelConfig
from course_lib.models.ngram import KneserNey
from course_lib.models.recurrence import hoisted_lstm
from course_lib.models.saved import TextModel
from course_lib.models.translator import Translator, TranslatorConfig
from course_lib.models.weights import copy_weights, load_weights

__all__ = [
    "Decoder",
    "KneserNey",
    "LanguageModel",
    "LanguageModelConfig",
    "TextModel",
    "Translator",
    "TranslatorConfig",
    "copy_weights",
    "generate",
    "hoisted_lstm",
    "load_weights",
]
