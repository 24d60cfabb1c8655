"""Which of a tokenizer's tokens a deployment needs."""

from collections.abc import Sequence
from typing import Any

import regex
import tokenizers

from itc._errors import Error
from itc.text import Text


def tokens_in_scripts(tokenizer: Any, scripts: Sequence[str]) -> set[int]:
    """Those written only in these Unicode scripts, and in the digits and signs that all share."""
    if not scripts:
        return set()
    letters = ""
    for script in (*map(str.strip, scripts), "Common", "Inherited"):
        letters += rf"\p{{Script={regex.escape(script)}}}"
        try:
            allowed = regex.compile(f"[{letters}]*")
        except regex.error:
            raise Error(f"expected a Unicode script such as Latin, but found '{script}'") from None
    ids = list(tokenizer.get_vocab().values())
    # A part of a character's bytes decodes to a shared sign, and so is kept.
    texts = tokenizer.decode_batch([[token] for token in ids])
    return {token for token, text in zip(ids, texts, strict=True) if allowed.fullmatch(text)}


def tokens_in_corpus(tokenizer: Any, corpus: Sequence[Text]) -> set[int]:
    """Those of the whole texts, however long."""
    uncut = tokenizers.Tokenizer.from_str(tokenizer.to_str())
    uncut.no_truncation()
    uncut.no_padding()
    step, found = 1024, set()
    for start in range(0, len(corpus), step):
        for encoding in uncut.encode_batch(corpus[start : start + step]):
            found.update(encoding.ids)
    return found
