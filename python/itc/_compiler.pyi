import os
import pathlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Path: TypeAlias = str | os.PathLike[str]
_Progress: TypeAlias = Callable[[str, int, int], object]

class Request:
    calibration: str
    ratio: float
    max_size: str
    bits: int
    max_errors: list[str]
    metrics: list[str]
    pins: list[str]
    state: list[str]
    plan: str
    cache: str
    prefer: str
    targets: list[str]
    attachments: list[str]
    threads: int

class Specialization:
    shapes: list[str]
    values: list[str]
    entry: str
    keep_tokens: str
    unknown_token: int
    pool: str
    normalize: bool

class Gates:
    max_abs: float | None
    max_rel: float | None
    min_cosine: float | None
    min_agreement: float | None
    max_accuracy_drop: float | None

class Validation:
    data: str
    labels: str
    gates: Gates
    report: str
    tensor_samples: int

class Benchmark:
    input: str
    labels: str
    state: list[str]
    batch: int
    threads: int
    profiles: bool

def compile(
    model: _Path,
    output: _Path,
    request: Request,
    changes: Specialization,
    report: str,
    progress: _Progress,
    /,
) -> str: ...
def validate(
    model: _Path,
    other: _Path,
    validation: Validation,
    request: Request,
    changes: Specialization,
    metrics: dict[str, Callable[[NDArray[Any], NDArray[Any]], float]],
    references: list[Callable[[dict[str, NDArray[Any]]], Iterable[Any]]],
    progress: _Progress,
    /,
) -> str: ...
def bench(
    files: list[str], benchmark: Benchmark, changes: Specialization, progress: _Progress, /
) -> str: ...
def inspect(file: _Path, changes: Specialization, /) -> str: ...
def list_inputs(model: _Path, entry: str, /) -> list[str]: ...
def list_data_files(data: _Path, /) -> list[pathlib.Path]: ...
def refuse_to_replace(output: _Path, inputs: Sequence[_Path], /) -> None: ...
def interpret(model: _Path, feed: dict[str, NDArray[Any]], /) -> dict[str, NDArray[Any]]: ...
def format_report(report: str, /) -> str: ...
def format_validation(report: str, /) -> str: ...
def format_benchmark(report: str, /) -> str: ...
def printable(text: str, /) -> str: ...
