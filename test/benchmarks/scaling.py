"""Compile a graph, a model and a data set, each beside one that is ten times as large.

DATA is not read. The largest model takes 3 GB of disk, and as much again for its artifact.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

import harness

Flags = list[object]


def save_chain(folder: Path, width: int, nodes: list[tuple[str, bool]]) -> None:
    """Each node is an operator, and whether that has a square weight."""
    random = np.random.default_rng(0)
    ends = [
        helper.make_tensor_value_info(f"v{index}", onnx.TensorProto.FLOAT, ["batch", width])
        for index in (0, len(nodes))
    ]
    graph = helper.make_graph([], "chain", ends[:1], ends[1:])
    with (folder / "weights").open("wb") as file:
        for index, (op, has_weight) in enumerate(nodes):
            inputs = [f"v{index}"] + [f"w{index}"] * has_weight
            graph.node.append(helper.make_node(op, inputs, [f"v{index + 1}"]))
            if has_weight:
                weight = graph.initializer.add(name=inputs[1], dims=(width, width))
                weight.data_type, weight.data_location = weight.FLOAT, weight.EXTERNAL
                weight.external_data.add(key="location", value="weights")
                weight.external_data.add(key="offset", value=str(file.tell()))
                (random.standard_normal((width, width), np.float32) / width**0.5).tofile(file)
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets), folder / "model.onnx")


def many_nodes(folder: Path, count: int) -> Flags:
    block = [("MatMul", True), *((op, False) for op in ("Tanh", "Neg", "Softmax", "Sqrt"))]
    save_chain(folder, 16, block * (count // len(block)))
    return ["--bits", 8]


def many_megabytes(folder: Path, count: int) -> Flags:
    save_chain(folder, 2500, [("MatMul", True), ("Tanh", False)] * (count // 25))
    return ["--bits", 8]


def many_samples(folder: Path, count: int) -> Flags:
    save_chain(folder, 256, [("MatMul", True), ("Tanh", False)] * 4)
    (folder / "samples").mkdir()
    random = np.random.default_rng(1)
    for index in range(count):
        np.save(folder / f"samples/{index}.npy", random.standard_normal((1, 256), np.float32))
    return ["--calibration", folder / "samples", "--ratio", 6]


CASES: dict[str, tuple[Callable[[Path, int], Flags], int]] = {
    "nodes": (many_nodes, 50_000),
    "megabytes": (many_megabytes, 3000),
    "samples": (many_samples, 10_000),
}


def cost(name: str, count: int) -> tuple[float, float]:
    """The seconds of a compilation, and its peak memory in megabytes."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        flags = CASES[name][0](folder, count)
        command = (harness.BIN / "itc", "compile", folder / "model.onnx", "-o", folder / "out.itc")
        flags += ["--target", "host"]
        start = time.perf_counter()
        with subprocess.Popen(list(map(str, (*command, *flags))), stdout=subprocess.DEVNULL) as run:
            _, status, usage = os.wait4(run.pid, 0)
        if status != 0:
            raise SystemExit(f"compiling {count} {name} failed")
        return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def measure(name: str) -> list[str | float]:
    count = CASES[name][1]
    small, large = cost(name, count // 10), cost(name, count)
    return [f"{count:,} {name}", small[0], large[0], small[1], large[1]]


if __name__ == "__main__":
    names = harness.parse_arguments("scaling", __doc__, list(CASES)).models
    header = ["Size", "A tenth, s", "Whole, s", "A tenth, MB", "Whole, MB"]
    harness.print_table("Cost of compiling", header, map(measure, names))
