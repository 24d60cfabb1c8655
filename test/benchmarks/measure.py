"""Measure a model's size, error and latency in the engine that its file belongs to."""

import statistics
import time
from collections.abc import Callable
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
LEAST_CALLS = 5
LEAST_SECONDS = 0.5


def load(path: Path, threads: int, fixed_to: Feed | None = None) -> Runner:
    """Open a model. OpenVINO is faster with fixed shapes, so it gets those of `fixed_to`."""
    if path.suffix == ".itc":
        model = itc.load(path, threads)
        return lambda feed: next(iter(model.run(feed).values()))
    if path.suffix == ".onnx":
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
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
    request = core.compile_model(graph, "CPU", config).create_infer_request()
    return lambda feed: request.infer(feed, share_inputs=True)[0]


def size(path: Path) -> int:
    """The bytes of a model, with the weights that OpenVINO keeps beside it."""
    return sum(part.stat().st_size for part in (path, path.with_suffix(".bin")) if part.exists())


def log_softmax(logits: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))


def error(path: Path, threads: int, workspace: Workspace, metric: str) -> float:
    """The "kl" or "relative" error against PyTorch, on the test samples."""
    run = load(path, threads)
    found = np.concatenate([run(feed) for feed in workspace.read("test").values()], dtype=float)
    expected = np.load(workspace.reference).astype(float)
    if metric == "relative":
        return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
    expected, found = log_softmax(expected), log_softmax(found)
    return float((np.exp(expected) * (expected - found)).sum(-1).mean())


def latency(path: Path, threads: int, feed: Feed) -> float:
    """The median milliseconds of a call from Python."""
    run = load(path, threads, feed)
    for _ in range(WARM_UP_CALLS):
        run(feed)
    seconds: list[float] = []
    while len(seconds) < LEAST_CALLS or sum(seconds) < LEAST_SECONDS:
        start = time.perf_counter()
        run(feed)
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)
