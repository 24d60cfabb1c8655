"""What every kind of pretrained model has to offer."""

import json
import pathlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from itc._arrays import Feed
from itc._errors import Error
from itc._model import Path
from itc.hub._texts import Columns, Example, plain_label

__all__ = ["Example", "Task", "find_file", "load_pretrained", "read_json"]


def find_file(name: str, file: str) -> pathlib.Path | None:
    """A file of a local model, or of one on the hub."""
    if pathlib.Path(name).is_dir():
        return path if (path := pathlib.Path(name, file)).is_file() else None
    from huggingface_hub import _CACHED_NO_EXIST, errors, hf_hub_download, try_to_load_from_cache

    try:
        return pathlib.Path(hf_hub_download(name, file))
    except errors.RemoteEntryNotFoundError:
        return None
    except errors.HFValidationError as error:
        raise Error(f"{name} is neither a folder nor a name on the hub") from error
    except OSError as error:
        # A hub that is out of reach must not pass for one that lacks the file. Mirrors say that
        # they lack it by their status alone.
        response = getattr(error.__cause__, "response", None)
        is_absent = response is not None and response.status_code == HTTPStatus.NOT_FOUND
        if is_absent or try_to_load_from_cache(name, file) is _CACHED_NO_EXIST:
            return None
        raise Error(f"{name} is no folder, and the hub does not give {file}: {error}") from error


def read_json(name: str, file: str) -> Any:
    path = find_file(name, file)
    try:
        return path and json.loads(path.read_bytes())
    except ValueError as error:
        raise Error(f"{path}: {error}") from error


def load_pretrained(name: str, keeps_head: bool = True) -> Any:
    """A model of `transformers` in float32, as the class that it was saved from."""
    import torch
    import transformers

    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.is_encoder_decoder:
        raise Error(f"{name} has an encoder and a decoder; give one of them to itc.compile")
    config.use_cache = False
    saved = config.architectures[0] if keeps_head and config.architectures else "AutoModel"
    if not hasattr(transformers, saved):
        raise Error(f"{name}: transformers has no architecture {saved}")
    return getattr(transformers, saved).from_pretrained(
        name, config=config, attn_implementation="eager", dtype=torch.float32
    )


class Task(ABC):
    """A module that gives a dictionary of tensors, and the way from files to its inputs."""

    module: Any
    # Beside the batch.
    free_axes: Mapping[str, Sequence[int]] | None = None
    attachments: list[pathlib.Path]
    # To export with.
    placeholder: Example
    # The names that each class goes by, if the module classifies whole samples.
    classes: Sequence[Sequence[str]] = ()

    @abstractmethod
    def read(self, path: Path, columns: Columns, encoding: str | None) -> list[Example]: ...

    @abstractmethod
    def feed_of(self, batch: Sequence[Example]) -> Feed: ...

    def tokens_to_keep(self, scripts: Sequence[str], corpus: list[Any]) -> tuple[list[int], int]:
        """The ids, and the one that stands for the others."""
        raise Error("only a text model has tokens to keep")

    def classes_of(self, examples: Sequence[Example]) -> list[int] | None:
        """The labels as numbers, with -1 for none, if any sample has one and the model classes."""
        if not self.classes or not any(example.label for example in examples):
            return None
        numbers = {"": -1} | {str(number): number for number in range(-1, len(self.classes))}
        for number, names in enumerate(self.classes):
            numbers |= dict.fromkeys(map(plain_label, names), number)
        found = []
        for example in examples:
            if (number := numbers.get(plain_label(example.label), -2)) < -1:
                raise Error(
                    f"{example.place}: expected a class from 0 to {len(self.classes) - 1} or a "
                    f"name such as '{self.classes[0][0]}', but found '{example.label}'"
                )
            found.append(number)
        return found
