"""`itc compile`, as a function."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

from itc._errors import Error
from itc._model import Model, Path
from itc._options import (
    ImportOptions,
    Limits,
    Metrics,
    Progress,
    assignments,
    observer,
    require_compiler,
)
from itc._samples import is_path
from itc._search import smallest_that_scores


def compile(
    source: Any,
    calibration: Path | Iterable[Any] | None = None,
    *,
    max_error: Limits = None,
    ratio: float | None = None,
    max_size: int | str | None = None,
    bits: int | None = None,
    evaluate: Callable[[Model], float] | None = None,
    max_drop: float | None = None,
    metric: Metrics = None,
    layer: Mapping[str, int] | None = None,
    prefer: str = "speed",
    state: Mapping[str, str] | None = None,
    plan: Path | None = None,
    cache: Path | None = None,
    attach: Path | Iterable[Path] = (),
    target: str | Iterable[str] = (),
    report: Path | None = None,
    output: Path | None = None,
    threads: int = 0,
    progress: Progress | bool | None = None,
    **options: Unpack[ImportOptions],
) -> Model:
    """Compile a path, an ONNX `ModelProto`, an `ExportedProgram` or an `nn.Module`.

    `calibration` is a path, or any iterable of dictionaries, tuples or arrays, such as a
    `DataLoader`. The keywords are the command's flags. With `evaluate`, which scores a model so
    that higher is better, the result is the smallest that scores within `max_drop` of the float
    model. `progress` is called with a stage's name, the steps done and their number.

    Raises `BudgetError` if the budget cannot be met, and `Error` for bad input.
    """
    require_compiler()
    from itc import _compiler
    from itc._stage import staging

    if (evaluate is None) != (max_drop is None):
        raise Error("evaluate and max_drop need each other")
    if evaluate and any(budget is not None for budget in (max_error, ratio, max_size, bits)):
        raise Error("evaluate is a budget of its own, and takes no other")
    if ratio == 0 or bits == 0:
        raise Error("expected a positive ratio or width, but found 0")
    request = _compiler.Request()
    request.max_errors, request.metrics = assignments(max_error), assignments(metric)
    request.max_size = "" if max_size is None else str(max_size)
    request.pins, request.state = assignments(layer), assignments(state)
    request.plan, request.cache = os.fspath(plan or ""), os.fspath(cache or "")
    request.prefer, request.threads = prefer, threads
    request.targets = [target] if isinstance(target, str) else list(target)
    files = [attach] if is_path(attach) else attach
    request.attachments = [os.fspath(file) for file in files]

    with staging(options) as stage:
        model, request.calibration = stage.model_and_data(source, calibration, state)

        def build(
            ratio: float | None, bits: int | None, path: Path | None = None, folder: str = ""
        ) -> Model:
            request.ratio, request.bits = ratio or 0, bits or 0
            draft = stage.folder / "model.itc"
            text = _compiler.compile(
                model, path or draft, request, stage.changes, folder, observer(progress)
            )
            compiled = Model(path or draft.read_bytes(), threads, must_run=False)
            compiled.report.update(json.loads(text))
            return compiled

        if evaluate is None or max_drop is None:
            result = build(ratio, bits, output, os.fspath(report or ""))
        else:
            request.cache = request.cache or str(stage.folder / "analyses")
            result, budget, scores = smallest_that_scores(build, evaluate, max_drop)
            if report or output:
                result = build(*budget, output, os.fspath(report or ""))
            result.report["evaluation"] = scores
    for message in result.report.get("warnings", ()):
        warnings.warn(_compiler.printable(message), stacklevel=2)
    return result
