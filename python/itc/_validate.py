"""`itc validate`, as a function."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from itc._runtime import Error

Path = str | os.PathLike[str]
TensorMetric = Callable[[NDArray[Any], NDArray[Any]], float]


def _assignments(values: object) -> list[str]:
    """The texts of a flag that takes `VALUE` or `NAME=VALUE`."""
    if isinstance(values, Mapping):
        return [f"{name}={'none' if value is None else value}" for name, value in values.items()]
    return [] if values is None else [str(values)]


def validate(
    model: Path,
    other: Path,
    data: Path | None = None,
    *,
    labels: Path | None = None,
    report: Path | None = None,
    tensor_metrics: Mapping[str, TensorMetric] | None = None,
    metric: str | Mapping[str, str | None] | None = None,
    max_error: float | Mapping[str, float | None] | None = None,
    max_abs: float | None = None,
    max_rel: float | None = None,
    min_cosine: float | None = None,
    min_agreement: float | None = None,
    max_accuracy_drop: float | None = None,
    state: Mapping[str, str] | None = None,
    shape: Mapping[str, Sequence[int]] | None = None,
    fix: Mapping[str, float] | None = None,
    entry: str = "",
    keep_tokens: Path | None = None,
    unknown_token: int = -1,
    pool: str = "",
    normalize: bool = False,
    threads: int = 0,
) -> dict[str, Any]:
    """Compare a model or an artifact with a model, and return what `--json` would print.

    The arguments are the command's flags. Without `data`, inputs are generated. A gate that fails
    raises nothing: see the result's "passed". Each of `tensor_metrics` is called with the reference
    and the other form of every tensor, and its mean over the samples joins the files in `report`.
    """
    # Imported here, since it loads LLVM and running a model must not.
    from itc import _compiler

    if tensor_metrics and report is None:
        raise Error("tensor_metrics needs a report folder to write to")
    validation = _compiler.Validation()
    validation.data, validation.labels = os.fspath(data or ""), os.fspath(labels or "")
    validation.report = os.fspath(report or "")
    gates = validation.gates
    gates.max_abs, gates.max_rel, gates.min_cosine = max_abs, max_rel, min_cosine
    gates.min_agreement, gates.max_accuracy_drop = min_agreement, max_accuracy_drop

    request = _compiler.Request()
    request.metrics, request.max_errors = _assignments(metric), _assignments(max_error)
    request.state, request.threads = _assignments(state), threads

    changes = _compiler.Specialization()
    changes.shapes = [f"{name}={'x'.join(map(str, each))}" for name, each in (shape or {}).items()]
    changes.values, changes.entry = _assignments(fix), entry
    changes.keep_tokens, changes.unknown_token = os.fspath(keep_tokens or ""), unknown_token
    changes.pool, changes.normalize = pool, normalize

    metrics = dict(tensor_metrics or {})
    return dict(json.loads(_compiler.validate(model, other, validation, request, changes, metrics)))
