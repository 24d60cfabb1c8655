"""Samples, in the forms that iterables and data loaders give them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from itc._arrays import Feed, as_array
from itc._errors import Error
from itc._model import Path

if TYPE_CHECKING:
    from typing_extensions import TypeIs

LABEL_KEYS = ("label", "labels")


@dataclass(frozen=True)
class Inputs:
    """The names of a model's inputs, of which the first so many must be given."""

    names: list[str]
    required: int

    def feed_of(self, item: Any) -> Feed:
        """Name the arrays of a mapping, a tuple or a lone array, and leave out its labels."""
        if isinstance(item, Mapping):
            return {
                name: as_array(value)
                for name, value in item.items()
                if name not in LABEL_KEYS or name in self.names[: self.required]
            }
        values = item if isinstance(item, tuple | list) else [item]
        if values and isinstance(values[0], Mapping):
            return self.feed_of(values[0])
        if len(values) < self.required or self.required < min(len(values), len(self.names)):
            raise Error(
                f"cannot tell which of the inputs {self.names} a sample of {len(values)} items is "
                "for; give samples as dictionaries"
            )
        return dict(zip(self.names[: self.required], map(as_array, values), strict=False))


def is_path(value: object) -> "TypeIs[Path]":
    return isinstance(value, str | os.PathLike)


def read_feeds(data: Iterable[Any], inputs: Callable[[], Inputs]) -> Iterator[Feed]:
    """One mapping or one array is a whole data set, as a .npz or a .npy file is."""
    is_whole = isinstance(data, Mapping) or hasattr(data, "dtype")
    for item in [data] if is_whole else data:
        # Finding the names takes a look at the model, which plain feeds do not need.
        is_plain = isinstance(item, Mapping) and not any(key in item for key in LABEL_KEYS)
        yield (Inputs([], 0) if is_plain else inputs()).feed_of(item)
