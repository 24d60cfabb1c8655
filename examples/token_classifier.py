"""Compress a multilingual token classifier, with only the tokens of the Latin and Han scripts.

usage: token_classifier.py MODEL TEXTS

MODEL is a name on Hugging Face's hub or a folder, and TEXTS has a sentence on each line.
"""

import sys

from itc.hub import compile_pretrained
from itc.text import TextModel


def main(name: str, texts: str) -> None:
    result = compile_pretrained(name, texts, keep_scripts=["Latin", "Han"], output="tagger.itc")
    print(result)
    tagger = TextModel(result.model)
    kept = result.model.report["pruning"]["kept_tokens"]
    print(f"{kept} of {tagger.tokenizer.get_vocab_size()} tokens are kept.")

    # The artifact still takes the tokenizer's own ids.
    sentence = "Der Zug von Berlin nach 北京 fährt morgen."
    classes = tagger.run(sentence)["logits"][0].argmax(-1)
    for token, number in zip(tagger.tokenizer.encode(sentence).tokens, classes, strict=True):
        print(f"{token}\t{tagger.labels[number]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
