import os
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

class Request:
    max_errors: list[str]
    metrics: list[str]
    state: list[str]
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

def validate(
    model: str | os.PathLike[str],
    other: str | os.PathLike[str],
    validation: Validation,
    request: Request,
    specialization: Specialization,
    metrics: dict[str, Callable[[NDArray[Any], NDArray[Any]], float]],
    /,
) -> str: ...
