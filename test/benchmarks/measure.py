"""Measure a model's size, error and latency in the engine that its file belongs to."""

import mmap
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import openvino
from numpy.typing import NDArray

import itc
from workspace import Feed, Workspace

Runner = Callable[[Feed], NDArray[Any]]

WARM_UP_CALLS = 2
LEAST_CALLS = 3
LEAST_SECONDS = 0.25


def load(path: Path, threads: int, fixed_to: Feed | None = None) -> Runner:
    """Open a model. OpenVINO is faster with fixed shapes, so it gets those of `fixed_to`."""
    if path.suffix == ".itc":
        model = itc.load(path, threads)
        return lambda feed: next(iter(model.run(feed).values()))
    if path.suffix == ".onnx":
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        return lambda feed: session.run(None, feed)[0]
    core = openvino.Core()
    graph = core.read_model(path)
    if fixed_to:
        graph.reshape({name: list(array.shape) for name, array in fixed_to.items()})
    config = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_HYPER_THREADING": True,
    }
    # Left alone, OpenVINO runs floats as bfloat16 where the processor has that.
    if path.stem.endswith("float"):
        config["INFERENCE_PRECISION_HINT"] = "f32"
    request = core.compile_model(graph, "CPU", config).create_infer_request()
    return lambda feed: request.infer(feed, share_inputs=True)[0]


def size(path: Path) -> int:
    """The bytes of a model, with the weights that OpenVINO keeps beside it."""
    return sum(part.stat().st_size for part in (path, path.with_suffix(".bin")) if part.exists())


def log_softmax(logits: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))


def outputs(path: Path, feeds: Iterable[Feed]) -> NDArray[Any]:
    run = load(path, threads=0)
    return np.concatenate([run(feed) for feed in feeds], dtype=float)


def distance(metric: str, expected: NDArray[Any], found: NDArray[Any]) -> float:
    if metric == "relative":
        return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
    expected, found = log_softmax(expected), log_softmax(found)
    return float((np.exp(expected) * (expected - found)).sum(-1).mean())


def error(path: Path, workspace: Workspace) -> float:
    """The error against PyTorch, on the test samples."""
    expected = np.load(workspace.reference).astype(float)
    return distance(workspace.metric, expected, outputs(path, workspace.read("test").values()))


def resident_megabytes() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * mmap.PAGESIZE / 1e6


def start_up(path: Path, threads: int, feed: Feed) -> tuple[float, float]:
    """The milliseconds from opening a model to its first result, and the megabytes that stay."""
    before, start = resident_megabytes(), time.perf_counter()
    run = load(path, threads, feed)
    run(feed)
    return 1000 * (time.perf_counter() - start), resident_megabytes() - before


def latencies(path: Path, threads: int, feeds: list[Feed]) -> list[float]:
    """The median milliseconds of a call from Python, for each feed."""
    medians: list[float] = []
    for feed in feeds:
        if not medians or path.suffix not in (".itc", ".onnx"):
            run = load(path, threads, feed)
        for _ in range(WARM_UP_CALLS):
            run(feed)
        seconds: list[float] = []
        end = time.perf_counter() + LEAST_SECONDS
        while (start := time.perf_counter()) < end or len(seconds) < LEAST_CALLS:
            run(feed)
            seconds.append(time.perf_counter() - start)
        medians.append(1000 * statistics.median(seconds))
    return medians
