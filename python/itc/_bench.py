"""`itc bench` and `itc inspect`, as functions."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from numpy.typing import ArrayLike

from itc._errors import Error
from itc._model import Path
from itc._options import ImportOptions, Progress, Report, assignments, observer, require_compiler


def bench(
    models: Any,
    data: Path | Iterable[Any],
    *,
    labels: Path | ArrayLike | None = None,
    batch: int = 0,
    state: Mapping[str, str] | None = None,
    profile: bool = False,
    threads: int = 0,
    progress: Progress | bool | None = None,
    **options: Unpack[ImportOptions],
) -> Report:
    """Time one model or artifact, or a list of them side by side.

    Each is a loaded `Model` or anything that `compile` takes, and each item of `data` is one input
    to time. The keywords are the command's flags.
    """
    require_compiler()
    from itc import _compiler
    from itc._stage import staging

    sources = list(models) if isinstance(models, list | tuple) else [models]
    if not sources:
        raise Error("expected a model to time")
    benchmark = _compiler.Benchmark()
    benchmark.state, benchmark.batch = assignments(state), batch
    benchmark.threads, benchmark.profiles = threads, profile
    with staging(options) as stage:
        first, benchmark.input = stage.model_and_data(sources[0], data, state)
        files = [first, *(stage.model(source, benchmark.input) for source in sources[1:])]
        benchmark.labels = stage.labels(labels)
        text = _compiler.bench(files, benchmark, stage.changes, observer(progress))
        return Report(stage.without_paths(text), _compiler.format_benchmark)


def inspect(source: Any, **options: Unpack[ImportOptions]) -> Report:
    """Describe an artifact, a loaded `Model`, or anything that `compile` takes."""
    require_compiler()
    from itc import _compiler
    from itc._stage import staging

    with staging(options) as stage:
        text = _compiler.inspect(stage.model(source), stage.changes)
        return Report(text, _compiler.format_report)
