"""Train lesson 12's additive model with input feeding in full, beside the model without attention.

    python benchmarks/additive.py runs/additive

Both get the `quick` recipe at width 256. The additive model must win by 3 BLEU on the test set.
"""

import argparse
import sys
from pathlib import Path

from course_lib.data import Corpus
from course_lib.planning.recipe import with_network
from course_lib.training import evaluate, preset, train


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    corpus, plain = Corpus.named("tatoeba"), preset("seq2seq")
    additive = with_network(plain, attention="additive", input_feeding=True)
    bleu = {}
    for name, recipe in {"additive": additive, "seq2seq": plain}.items():
        scores = evaluate(train(recipe, corpus, folder / name), corpus.splits.test)
        print(name, scores, flush=True)
        bleu[name] = scores["bleu"]
    gain = bleu["additive"] - bleu["seq2seq"]
    print(f"gain {gain:.1f} BLEU")
    return 0 if gain >= 3 else 1


if __name__ == "__main__":
    sys.exit(main())
