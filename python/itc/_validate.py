"""`itc validate`, as a function."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Unpack

from numpy.typing import ArrayLike

from itc._arrays import Array, Feed
from itc._errors import Error
from itc._model import Path
from itc._options import (
    ImportOptions,
    Limits,
    Metrics,
    Progress,
    Report,
    assignments,
    observer,
    require_compiler,
)

TensorMetric = Callable[[Array, Array], float]
Engine = Callable[[Feed], Iterable[Any]]


def _engine(reference: str | Engine, source: Any, file: str) -> Engine:
    if callable(reference):
        return reference
    if reference == "onnxruntime" and file.lower().endswith(".onnx"):
        import onnxruntime

        session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
        return lambda feed: list(session.run(None, feed))
    if reference == "torch" and file.lower().endswith(".pt2"):
        from itc import _torch

        return _torch.runner(source)
    raise Error(
        "expected the reference 'onnxruntime' for an ONNX model, 'torch' for one of PyTorch, or a "
        f"function, but found {reference!r}"
    )


def validate(
    model: Any,
    other: Any,
    data: Path | Iterable[Any] | None = None,
    *,
    reference: Literal["onnxruntime", "torch"] | Engine | None = None,
    labels: Path | ArrayLike | None = None,
    report: Path | None = None,
    tensor_samples: int | None = None,
    tensor_metrics: Mapping[str, TensorMetric] | None = None,
    metric: Metrics = None,
    max_error: Limits = None,
    max_abs: float | None = None,
    max_rel: float | None = None,
    min_cosine: float | None = None,
    min_agreement: float | None = None,
    max_accuracy_drop: float | None = None,
    state: Mapping[str, str] | None = None,
    threads: int = 0,
    progress: Progress | bool | None = None,
    **options: Unpack[ImportOptions],
) -> Report:
    """Compare `other` with `model`. Either is what `compile` takes, and `other` may be its result.

    The keywords are the command's flags. Without `data`, inputs are generated. A gate that fails
    raises nothing: see the result's "passed".

    `reference` runs `model` in another engine, so that a fault of ITC's import cannot cancel out.
    A function for it takes a feed, and gives a list of the outputs. Each of `tensor_metrics` is
    called with both forms of every tensor, and its mean joins the files in `report`.
    """
    require_compiler()
    from itc import _compiler
    from itc._stage import staging

    if tensor_metrics and report is None:
        raise Error("tensor_metrics needs a report folder to write to")
    if isinstance(reference, str) and any(map(options.get, ("fix", "pool", "entry"))):
        raise Error(f"{reference} knows nothing of fix, pool or entry; give a function instead")
    validation = _compiler.Validation()
    validation.report = os.fspath(report or "")
    if tensor_samples is not None:
        validation.tensor_samples = tensor_samples
    gates = validation.gates
    gates.max_abs, gates.max_rel, gates.min_cosine = max_abs, max_rel, min_cosine
    gates.min_agreement, gates.max_accuracy_drop = min_agreement, max_accuracy_drop
    request = _compiler.Request()
    request.metrics, request.max_errors = assignments(metric), assignments(max_error)
    request.state, request.threads = assignments(state), threads

    with staging(options) as stage:
        file, validation.data = stage.model_and_data(model, data, state)
        validation.labels = stage.labels(labels)
        text = _compiler.validate(
            file,
            stage.model(other, validation.data),
            validation,
            request,
            stage.changes,
            dict(tensor_metrics or {}),
            [] if reference is None else [_engine(reference, model, file)],
            observer(progress),
        )
        return Report(stage.without_paths(text), _compiler.format_validation)
