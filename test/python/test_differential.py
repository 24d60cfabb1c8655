"""Random graphs give the same results in ONNX Runtime, the interpreter and each target's code.

`./dev test-graphs COUNT [FIRST_SEED]` runs more of them.
"""

import os

import numpy as np
import onnx
import onnxruntime
import pytest

import itc
from driving import command
from guarded import guarded
from itc import _compiler
from random_graphs import RandomGraph, model_of

FIRST = int(os.environ.get("ITC_FIRST_SEED", 0))
COUNT = int(os.environ.get("ITC_GRAPHS", 150))
GRAPHS_IN_A_MODEL = 25
# Against the largest value anywhere in a graph. docs/limits.md states the second.
FROM_OTHERS, BETWEEN_TARGETS = 1e-4, 1e-5


def onnx_runtime_results(graph):
    """Every value in each call, or None for one that it refuses, as it does some empty shapes."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    model = model_of([graph], shows_all=True).SerializeToString()
    for call, feed in enumerate(graph.feeds):
        try:
            arrays = onnxruntime.InferenceSession(model, options).run(None, feed)
        except Exception:
            yield None
            continue
        values = graph.values[1:]
        shapes = [tuple(extent.sizes[call] for extent in value.shape) for value in values]
        is_sound = shapes == [array.shape for array in arrays]
        yield {x.name: y for x, y in zip(values, arrays, strict=True)} if is_sound else None


def largest(arrays):
    return max(1, *(np.abs(array).max(initial=0) for array in arrays))


def compare(graph, found, expected, tolerance, subject):
    for value in graph.outputs:
        np.testing.assert_allclose(
            found[value.name],
            expected[value.name],
            rtol=0,
            atol=0 if graph.is_exact else tolerance,
            strict=True,
            err_msg=f"{subject}, in\n{onnx.printer.to_text(model_of([graph]).graph)[-2500:]}",
        )


@pytest.mark.parametrize("first", range(FIRST, FIRST + COUNT, GRAPHS_IN_A_MODEL))
def test_engines_and_targets_agree(first, monkeypatch):
    graphs = [RandomGraph(seed) for seed in range(first, first + GRAPHS_IN_A_MODEL)]
    onnx.save(model_of(graphs), "model.onnx")
    command("itc-translate", "--import", "model.onnx", "-o", "model.mlir")
    command("itc-translate", "--emit-artifact", "model.mlir", "-o", "model.itc")
    models = {}
    for isa in "avx2", "avx-vnni", "avx512-vnni":
        monkeypatch.setenv("ITC_ISA", isa)
        model = itc.load("model.itc", threads=2)
        models[model.target] = model

    references = [list(onnx_runtime_results(graph)) for graph in graphs]
    assert sum(each[0] is not None for each in references) > len(graphs) / 2
    for call in range(len(graphs[0].feeds)):
        feed = {name: x for graph in graphs for name, x in graph.feeds[call].items()}
        interpreted = _compiler.interpret("model.onnx", feed)
        results = {
            (target, at_end): model.run({name: guarded(x, at_end) for name, x in feed.items()})
            for target, model in models.items()
            for at_end in (False, True)
        }
        for graph, reference in zip(graphs, references, strict=True):
            known = reference[call] or {x.name: interpreted[x.name] for x in graph.outputs}
            scale = 1 if graph.is_exact else largest(known.values())
            compare(graph, interpreted, known, FROM_OTHERS * scale, f"interpreter, call {call}")
            for name, found in results.items():
                compare(graph, found, known, FROM_OTHERS * scale, f"{name}, call {call}")
                compare(graph, found, results["avx2", False], BETWEEN_TARGETS * scale, name)
