"""What the functions that mirror the commands share: their keywords, progress and reports."""

import importlib.util
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypedDict

from numpy.typing import ArrayLike

from itc._errors import Error
from itc._model import Path

Progress = Callable[[str, int, int], object]
Metrics = str | Mapping[str, str | None] | None
Limits = float | Mapping[str, float | None] | None


class ImportOptions(TypedDict, total=False):
    """The keywords that say how a model is imported.

    The first two are for a PyTorch module: a sample to export it with, and for each input any
    further axes to leave free. The others are the commands' flags.
    """

    example_inputs: Any
    free_axes: Mapping[str, Sequence[int]] | None
    shape: Mapping[str, Sequence[int | None]] | None
    fix: Mapping[str, ArrayLike] | None
    entry: str
    keep_tokens: Path | Iterable[int] | None
    unknown_token: int
    pool: str
    normalize: bool


class Report(dict[str, Any]):
    """What a command prints with `--json`. Printing it gives the command's table."""

    def __init__(self, text: str, formatter: Callable[[str], str]) -> None:
        super().__init__(json.loads(text))
        self._formatter = formatter

    def __str__(self) -> str:
        return self._formatter(json.dumps(self)).rstrip("\n")

    def __reduce__(self) -> tuple[type[dict[str, Any]], tuple[dict[str, Any]]]:
        return dict, (dict(self),)


def require_compiler() -> None:
    if not importlib.util.find_spec("itc._compiler"):
        raise Error("this is itc-runtime, which only runs artifacts; install itc to compile them")


def assignments(values: object) -> list[str]:
    """The texts of a flag that takes `VALUE` or `NAME=VALUE`."""
    if isinstance(values, Mapping):
        return [f"{name}={'none' if value is None else value}" for name, value in values.items()]
    return [] if values is None else [str(values)]


class _Line:
    """Progress on one line, which is blank again at the end of each stage."""

    shown = ""

    def __call__(self, stage: str, done: int, steps: int) -> None:
        text = f"{stage}: {100 * done // steps}%" if done < steps else ""
        if text != self.shown:
            print(f"\r{text:{len(self.shown)}}\r", end="", file=sys.stderr, flush=True)
        self.shown = text


def observer(progress: Progress | bool | None) -> Progress:
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if isinstance(progress, bool):
        return _Line() if progress else lambda *_: None
    return progress
