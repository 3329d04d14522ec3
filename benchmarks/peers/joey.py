"""JoeyNMT's own training loop and search, with a clock. `benchmarks/translation.py` runs it.

Results are lines of JSON on standard output. In a race, each validation's translations are printed
for the caller to score, and training goes on only if a line comes back on standard input.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from joeynmt.config import load_config, parse_global_args, set_validation_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import TrainManager


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["race", "beam"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--learning-rate", type=float)
    flags = parser.parse_args()
    config = load_config(Path(__file__).with_name("joeynmt.yaml"))
    config["model_dir"] = flags.folder
    config["data"].update({part: str(flags.folder / part) for part in ("train", "dev", "test")})
    if flags.learning_rate:
        config["training"]["learning_rate"] = flags.learning_rate
    args, weights = parse_global_args(config), flags.folder / "joeynmt.pt"
    model, train, valid, test = prepare(args, rank=0, mode="train")
    greedy = set_validation_args(args.test)._replace(generate_unk=False)

    def translate(data: Any, search: Any) -> list[list[int]]:
        tokens = predict(model, data, args.device, 0, args=search, autocast=args.autocast)[3]
        return [[int(token) for token in row if token.isdecimal()] for row in tokens]

    if flags.work == "beam":
        model.load_state_dict(torch.load(weights))
        translate(valid, greedy)  # to warm up
        start = time.perf_counter()
        ids = translate(test, args.test)
        print(json.dumps({"seconds": time.perf_counter() - start, "ids": ids}))
        return

    class Timed(TrainManager):
        seconds, since = 0.0, 0.0

        def _validate(self, valid_data: Any) -> None:
            self.seconds += time.perf_counter() - self.since
            torch.save(model.state_dict(), weights)
            row = {"steps": self.stats.steps, "seconds": self.seconds}
            row["parameters"] = sum(weight.numel() for weight in model.parameters())
            print(json.dumps({**row, "ids": translate(valid_data, greedy)}), flush=True)
            self.stats.is_max_update = not sys.stdin.readline()
            self.since = time.perf_counter()

    trainer = Timed(0, model, args.model_dir, args.device, 0, 0, args.autocast, 0, args.train)
    trainer.since = time.perf_counter()
    trainer.train_and_validate(train, valid)


if __name__ == "__main__":
    main()
