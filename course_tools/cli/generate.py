"""Continue a prompt with a language model."""

import argparse

from course_lib.progress import name_unknown
from course_tools.cli.flags import add_model, model_folder, whole


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add("prompt", metavar="PROMPT")
    add("--length", type=whole(1), default=50, help="tokens (default: 50)")
    add("--temperature", type=float, default=1.0, help="lower is safer (default: 1)")
    add("--top-k", type=whole(1), metavar="K", help="draw only from the K likeliest tokens")
    add("--top-p", type=float, metavar="P", help="and only from the likeliest that add up to P")
    add("--seed", type=whole(0), help="fixes all chance")


def run(args: argparse.Namespace) -> None:
    from course_lib.models.options import check_sampling
    from course_lib.storage.folder import read_settings

    folder = model_folder(args)
    check_sampling(read_settings(folder)["text"], args.temperature, args.top_k, args.top_p)

    from course_lib.models import TextModel, generate

    model = TextModel.load(folder, last=args.last)
    text = generate(
        model,
        args.prompt,
        length=args.length,
        temperature=args.temperature,
        top_k=args.top_k,
        top_p=args.top_p,
        seed=args.seed,
    )
    name_unknown(model.codecs["text"].unknown(args.prompt))
    print(text)
