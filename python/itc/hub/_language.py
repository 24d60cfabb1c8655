"""Text models, from `transformers` and sentence-transformers."""

import inspect
import pathlib
from collections.abc import Sequence
from typing import Any

import tokenizers
import torch
import transformers

from itc._arrays import Feed
from itc._errors import Error
from itc._model import Path
from itc.hub._sentences import SentenceHead
from itc.hub._task import Example, Task, load_pretrained, read_json
from itc.hub._texts import Columns, read_texts
from itc.hub._vocabulary import tokens_in_corpus, tokens_in_scripts
from itc.text import encode

# For a model that states no limit.
USUAL_LENGTH = 512


class _Outputs(torch.nn.Module):
    def __init__(self, model: Any, head: SentenceHead | None) -> None:
        super().__init__()
        self.model, self.head = model, head

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        token_type_ids: torch.Tensor | None = None,
    ) -> dict[str, torch.Tensor]:
        types = {} if token_type_ids is None else {"token_type_ids": token_type_ids}
        result = self.model(input_ids=input_ids, attention_mask=attention_mask, **types)
        if self.head:
            return {"sentence_embedding": self.head(result[0], attention_mask)}
        names = [name for name in result if name.endswith("logits")] or ["last_hidden_state"]
        return {name: result[name] for name in names}


def _longest(model: Any, tokenizer: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", USUAL_LENGTH)
    # RoBERTa and its kin count positions from after the padding's id.
    skipped = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", -1) + 1
    return int(min(tokenizer.model_max_length, positions - skipped))


class LanguageTask(Task):
    def __init__(self, name: str, folder: pathlib.Path, max_length: int | None) -> None:
        modules = read_json(name, "modules.json")
        head = SentenceHead(name, modules) if modules and len(modules) > 1 else None
        settings = (modules and read_json(name, "sentence_bert_config.json")) or {}
        model = load_pretrained(name, keeps_head=head is None)
        self.original = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        longest = _longest(model, self.original)
        length = max_length or min(settings.get("max_seq_length") or longest, longest)
        if not 4 <= length <= longest:
            raise Error(f"expected a length from 4 to {longest} tokens, but found {length}")
        self.tokenizer = self._standalone(length, settings.get("do_lower_case", False))
        if model.config.pad_token_id is None:
            model.config.pad_token_id = self.tokenizer.padding["pad_id"]

        self.module = _Outputs(model, head).eval()
        self.inputs = ["input_ids", "attention_mask"]
        takes_types = "token_type_ids" in inspect.signature(model.forward).parameters
        if takes_types and "token_type_ids" in self.original.model_input_names:
            self.inputs.append("token_type_ids")
        self.free_axes = dict.fromkeys(self.inputs, (1,))
        self.placeholder = Example("A short text, which stands in for those that are to come.")
        if type(model).__name__.endswith("ForSequenceClassification") and model.num_labels > 1:
            self.classes = [[label] for _, label in sorted(model.config.id2label.items())]
        self.attachments = [folder / "tokenizer.json", folder / "config.json"]
        self.tokenizer.save(str(self.attachments[0]), pretty=False)
        model.config.to_json_file(self.attachments[1], use_diff=False)

    def _standalone(self, length: int, lowers: bool) -> Any:
        """A tokenizer that cuts and pads by itself, so that deployment repeats calibration."""
        if not hasattr(self.original, "backend_tokenizer"):
            raise Error("expected a tokenizer that the package tokenizers can run")
        tokenizer = tokenizers.Tokenizer.from_str(self.original.backend_tokenizer.to_str())
        tokenizer.enable_truncation(length)
        padding = self.original.pad_token or self.original.eos_token
        tokenizer.enable_padding(pad_id=tokenizer.token_to_id(padding), pad_token=padding)
        if lowers:
            steps = [tokenizers.normalizers.Lowercase(), tokenizer.normalizer]
            tokenizer.normalizer = tokenizers.normalizers.Sequence(list(filter(None, steps)))
        return tokenizer

    def read(self, path: Path, columns: Columns, encoding: str | None) -> list[Example]:
        examples = read_texts(path, columns, encoding)
        if not self.module.head:
            return examples
        # An embedder sees the texts of a pair one by one.
        return [
            Example(text, "", each.place)
            for each in examples
            for text in (each.content if isinstance(each.content, tuple) else [each.content])
        ]

    def feed_of(self, batch: Sequence[Example]) -> Feed:
        return encode(self.tokenizer, [each.content for each in batch], self.inputs)

    def tokens_to_keep(self, scripts: Sequence[str], corpus: list[Any]) -> tuple[list[int], int]:
        if self.original.unk_token_id is None:
            raise Error("the tokenizer has no unknown token to stand for those that are dropped")
        kept = tokens_in_scripts(self.tokenizer, scripts) | tokens_in_corpus(self.tokenizer, corpus)
        return sorted(kept.union(self.original.all_special_ids)), self.original.unk_token_id
