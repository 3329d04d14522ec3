"""The course's translators against JoeyNMT's, on Tatoeba.

    python benchmarks/translation.py race course runs/speed
    python benchmarks/translation.py race joeynmt runs/speed --peers PYTHON
    python benchmarks/translation.py beam both runs/speed --peers PYTHON

A race trains to a greedy validation BLEU of 25, and leaves its model in the folder. The clock
counts the steps and their batching, tracing included, and no validation. `beam` then times those
two models on the test set at beam 5. PYTHON is the interpreter of the peers' environment.

With `--transformer`, both sides train a Transformer to BLEU 28, and `beam` also times CTranslate2.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from own_step import own_step
from spread import ratio, spread

from course_lib.data import Corpus, group_references, write_lines
from course_lib.models import Decoder, TextModel
from course_lib.planning.corpus_ids import encode_corpus
from course_lib.training import preset, score_translations

TARGETS, LIMIT = {"attention": 25.0, "transformer": 28.0}, 2400
JOEY = Path(__file__).parent / "peers" / "joey.py"


class Contest:
    def __init__(self, folder: Path, peers: str, model: str, name: str) -> None:
        self.folder, self.peers, self.recipe = folder, peers, preset(model, name)
        self.transformer = model == "transformer"
        corpus = Corpus.named("tatoeba")
        self.encoded = encode_corpus(corpus, self.recipe)
        self.source, self.target = self.encoded.codecs.values()
        # Distinct sources, by length: JoeyNMT batches them in the order given.
        self.valid, self.test = (
            dict(
                sorted(group_references(pairs).items(), key=lambda p: len(self.source.encode(p[0])))
            )
            for pairs in (corpus.splits.valid, corpus.splits.test)
        )

    def bleu(self, outputs: list[str], part: dict[str, list[str]]) -> float:
        return score_translations(outputs, list(part.values()))["bleu"]

    def course(self, seed: int) -> Iterator[dict[str, Any]]:
        """The step that `course train` runs."""
        task, step = own_step(self.recipe, self.encoded, seed)
        steps, feed = self.recipe.steps or 0, task.batches.training()
        model, seconds = TextModel(task.network, self.encoded.codecs), 0.0
        decoder = Decoder(model)
        for number in range(50, steps + 1, 50):
            start = time.perf_counter()
            for _ in range(50):
                float(step(*next(feed)))
            seconds += time.perf_counter() - start
            model.save(self.folder / "course")
            row = {"steps": number, "seconds": seconds, "parameters": task.network.count_params()}
            yield {**row, "bleu": self.bleu(decoder.translate(list(self.valid)), self.valid)}

    def joeynmt(self, work: str, *flags: str) -> Iterator[dict[str, Any]]:
        folder = self.folder / "joeynmt"
        folder.mkdir(parents=True, exist_ok=True)
        files = dict(zip(["train.source", "train.target"], self.encoded.train, strict=True))
        for name, part in {"dev": self.valid, "test": self.test}.items():
            files[f"{name}.source"] = [self.source.encode(source) for source in part]
            files[f"{name}.target"] = [self.target.encode(group[0]) for group in part.values()]
        for name, rows in files.items():  # JoeyNMT adds its own end token
            write_lines(folder / name, [" ".join(str(i or "<unk>") for i in r[:-1]) for r in rows])
        command = [self.peers, str(JOEY), work, str(folder), *flags]
        command += ["--transformer"] * self.transformer
        pipe, part = subprocess.PIPE, self.valid if work == "race" else self.test
        with (
            (folder / "log.txt").open("w") as log,
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, text=True) as peer,
        ):
            assert peer.stdin and peer.stdout
            for row in map(json.loads, peer.stdout):
                outputs = [self.target.decode(ids) for ids in row.pop("ids")]
                yield {**row, "bleu": self.bleu(outputs, part)}
                if work == "race":
                    print("go on", file=peer.stdin, flush=True)
        if peer.returncode:
            sys.exit(f"JoeyNMT failed; see {log.name}.")

    def beam(self) -> None:
        decoder = Decoder(TextModel.load(self.folder / "course"), beam=5)
        decoder.translate(list(self.valid)[::8])  # to warm up
        peers = {"JoeyNMT": "beam"} | ({"CTranslate2": "ctranslate2"} if self.transformer else {})
        rates: dict[str, list[float]] = {name: [] for name in ["course", *peers]}
        scores = {}
        for _ in range(3 if self.transformer else 5):  # JoeyNMT's Transformer is slow
            start = time.perf_counter()
            outputs = decoder.translate(list(self.test))
            rates["course"].append(len(outputs) / (time.perf_counter() - start))
            scores["course"] = self.bleu(outputs, self.test)
            for name, work in peers.items():
                (peer,) = self.joeynmt(work)
                rates[name].append(len(outputs) / peer["seconds"])
                scores[name] = peer["bleu"]
        for name, values in rates.items():
            against = "" if name == "course" else f"; our ratio {ratio(rates['course'], values)}"
            print(f"{name:12} {spread(values)} sentences/s, BLEU {scores[name]:.1f}{against}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["race", "beam"])
    parser.add_argument("side", choices=["course", "joeynmt", "both"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers", metavar="PYTHON", default=sys.executable)
    parser.add_argument("--transformer", action="store_true")
    parser.add_argument("--preset", choices=["sprint", "quick"], help="default: the shortest")
    parser.add_argument("--seed", type=int, default=0, help="the course's")
    parser.add_argument("--learning-rate", help="JoeyNMT's, in place of the one in its .yaml")
    parser.add_argument("--every", help="steps between JoeyNMT's validations, likewise")
    parser.add_argument("--steps", type=int, default=sys.maxsize, help="stop a race early")
    args = parser.parse_args()
    model, shortest = ("transformer", "quick") if args.transformer else ("attention", "sprint")
    contest = Contest(args.folder, args.peers, model, args.preset or shortest)
    if args.work == "beam":
        return contest.beam()
    flags = ["--learning-rate", args.learning_rate] if args.learning_rate else []
    flags += ["--every", args.every] if args.every else []
    races = {"course": contest.course(args.seed), "joeynmt": contest.joeynmt("race", *flags)}
    for side in races if args.side == "both" else [args.side]:
        for row in races[side]:
            print(side, json.dumps(row), flush=True)
            over = row["seconds"] > LIMIT or row["steps"] >= args.steps
            if over or row["bleu"] >= TARGETS[model]:
                break


if __name__ == "__main__":
    main()
