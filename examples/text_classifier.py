"""Compress a sentiment classifier, and print its size, latency and accuracy before and after.

usage: text_classifier.py [TEXTS.csv]

The default, reviews.csv, is model-written and model-labelled, and is only large enough for a trial.
"""

import sys
from pathlib import Path

from itc.hub import compile_pretrained
from itc.text import TextModel

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
REVIEWS = Path(__file__).with_name("reviews.csv")


def main(texts: str | Path = REVIEWS) -> None:
    result = compile_pretrained(NAME, texts, ratio=7, output="sst2.itc")
    print(result)
    print(TextModel(result.model).classify(["A warm and clever film.", "Two wasted hours."]))


if __name__ == "__main__":
    main(*sys.argv[1:])
