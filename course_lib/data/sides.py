"""How well a text fits a model's vocabularies, and so which way round its pairs go."""

from collections.abc import Sequence

from course_lib.data.split import Pair
from course_lib.data.vocabulary import UNK, Codec

_SAMPLE = 2000  # lines or pairs


def sides_are_swapped(codecs: Sequence[Codec], pairs: Sequence[Pair]) -> bool:
    """Whether a translator's source codec clearly fits the second side better than the first."""
    source, target = codecs
    firsts = [first for first, _ in pairs[:_SAMPLE]]
    seconds = [second for _, second in pairs[:_SAMPLE]]
    if source.tokeniser.subwords:
        # Subwords have no unknown token, but they cut a foreign language into many more pieces.
        as_given = len(source.stream(firsts)) + len(target.stream(seconds))
        swapped = len(source.stream(seconds)) + len(target.stream(firsts))
        if as_given > 1.3 * swapped:
            return True
    return unknown_share(source, firsts) > unknown_share(source, seconds) + 0.3


def unknown_share(codec: Codec, lines: Sequence[str]) -> float:
    """The share of the tokens in the first lines that are read as `<unk>`."""
    if UNK not in codec.vocabulary:
        return 0.0
    ids = [i for line in lines[:_SAMPLE] for i in codec.encode(line)[:-1]]  # without <eos>
    return ids.count(codec.vocabulary[UNK]) / max(len(ids), 1)
