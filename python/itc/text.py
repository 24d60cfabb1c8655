"""Run an artifact of `itc-hub` on texts, with the tokenizer that it carries.

This needs the package `tokenizers`, before its version 1, and not the compiler.

    itc-classify sst2.itc "A fine film."
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from itc._arrays import Feed
from itc._errors import Error
from itc._model import Model, load

# A text, or a pair of them.
Text = str | tuple[str, str]

_FIELDS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


def encode(tokenizer: Any, texts: Sequence[Text], inputs: Iterable[str]) -> Feed:
    """One padded batch, from a `tokenizers.Tokenizer`."""
    encodings = tokenizer.encode_batch(list(texts))
    return {
        name: np.array([getattr(each, _FIELDS[name]) for each in encodings], np.int64)
        for name in inputs
    }


class TextModel:
    """A model with its `tokenizer`, and the `labels` of its classes."""

    def __init__(self, model: Model) -> None:
        if not {"tokenizer.json", "config.json"} <= model.attachments.keys():
            raise Error(
                "expected the attachments tokenizer.json and config.json, as itc-hub gives a text "
                f"model, but found {list(model.attachments)}"
            )
        try:
            import tokenizers

            read = tokenizers.Tokenizer.from_buffer
        except (ModuleNotFoundError, AttributeError):
            raise Error("texts need a tokenizer: pip install 'tokenizers<1'") from None
        self.model, self.tokenizer = model, read(model.attachments["tokenizer.json"])
        names = json.loads(model.attachments["config.json"]).get("id2label", {})
        self.labels = {int(number): str(name) for number, name in names.items()}

    def run(self, texts: str | Sequence[Text]) -> Feed:
        """The model's outputs, with a row for each text."""
        batch = [texts] if isinstance(texts, str) else texts
        if not batch:
            raise Error("expected at least one text")
        return self.model.run(encode(self.tokenizer, batch, (x.name for x in self.model.inputs)))

    def classify(self, texts: str | Sequence[Text]) -> list[tuple[str, float]]:
        """Each text's likeliest class, and its probability. A lone logit counts by its sigmoid."""
        logits = self.run(texts).get("logits")
        if logits is None or logits.ndim != 2:
            raise Error(f"expected a classifier of texts, but found {self.model.outputs}")
        rest = 0 * logits if logits.shape[1] == 1 else logits[:, :0]
        total = np.logaddexp.reduce(np.hstack([logits, rest]), axis=1)
        return [
            (self.labels.get(int(row.argmax()), f"LABEL_{row.argmax()}"), float(np.exp(top)))
            for row, top in zip(logits, logits.max(1) - total, strict=True)
        ]


def main() -> None:
    parser = argparse.ArgumentParser("itc-classify", description="Print the class of each text.")
    parser.add_argument("artifact")
    parser.add_argument("texts", nargs="+")
    arguments = parser.parse_args()
    try:
        results = TextModel(load(arguments.artifact)).classify(arguments.texts)
    except Error as error:
        parser.exit(2, f"itc-classify: error: {error}\n")
    for label, probability in results:
        print(label if label.isprintable() else ascii(label), f"{probability:.4f}")


if __name__ == "__main__":
    main()
