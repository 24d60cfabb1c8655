"""Measure the default budget's error on data that is unlike the calibration samples.

Text models get news articles, which are four times as long and have many tokens that no sample
had. Image models get the test photos at another contrast.
"""

from pathlib import Path

import numpy as np

import harness
import measure
from workspace import Feed, Workspace

SAMPLES = 200


def shifted_feeds(workspace: Workspace) -> dict[str, list[Feed]]:
    test = list(workspace.read("test").values())[:SAMPLES]
    if "input_ids" in test[0]:
        return {"as calibrated": test, "news": list(workspace.read("news").values())}
    return {
        f"contrast x {factor}": [{"x": feed["x"] * np.float32(factor)} for feed in test]
        for factor in (1, 0.5, 1.5)
    }


def measure_shift(name: str, data: Path) -> list[list[str | float]]:
    workspace = harness.prepare(name, data)
    paths = [harness.compile_model(workspace, "itc-default")[0], *workspace.peers("int8")]
    rows: list[list[str | float]] = []
    for label, feeds in shifted_feeds(workspace).items():
        expected = measure.outputs(workspace.model, feeds)
        found = (measure.outputs(path, feeds) for path in paths)
        errors = (measure.distance(workspace.metric, expected, each) for each in found)
        rows.append([f"{name}, {label} ({workspace.metric})", *errors])
    return rows


if __name__ == "__main__":
    models = ["distilbert", "minilm", "resnet18", "mobilenetv2"]
    arguments = harness.parse_arguments("shift", __doc__, models)
    harness.print_table(
        "Error on other data",
        ["Data", "ITC, default", "OpenVINO int8", "ONNX Runtime int8"],
        [row for model in arguments.models for row in measure_shift(model, arguments.data)],
    )
