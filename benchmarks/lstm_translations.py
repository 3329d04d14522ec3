"""The translations of lesson 12's model, with which lesson 17 compares its Transformer.

    python benchmarks/lstm_translations.py

Runs lesson 12's own cells, and trains afresh, in about five minutes of one core. The sources belong
to Tatoeba and are not stored: the translations are in the order of `group_references`.
"""

import os
import time

from ablation import CELLS
from lesson_cells import run_cells

from course_lib.classroom.results import save_results
from course_lib.data import group_references


def main() -> None:
    os.environ["COURSE_CHECKING"] = "full"  # no kept run, so that the time is that of a whole one
    lesson = run_cells("12_attention", CELLS)
    model = lesson["new_model"](lesson["dot_scores"])
    plan = [lesson[key] for key in ("batches", "valid_batches", "STEPS", "RATE")]
    start = time.process_time()
    history = lesson["train"]("12-attention", model, *plan)
    results = {
        "seed": lesson["SEED"],
        "steps": lesson["STEPS"],
        "parameters": model.count_params(),
        "seconds": round(time.process_time() - start),
        "perplexity": round(history.best, 2),
    }
    for split in ("valid", "test"):
        sources = group_references(getattr(lesson["pairs"], split))
        translations = lesson["translate"](model, sources)
        results[split] = [translations[source] for source in sources]
    save_results("lstm_translations", results)


if __name__ == "__main__":
    main()
