"""Plot what the IDM is worth, into docs/idm.svg.

Above: error against size for the IDM's allocation, for the same coder with the same sensitivity
for every weight, for one width everywhere, and for the peers. Activations stay float, so that the
curves show the weights alone. Below: each layer's predicted error against the error that is
measured when it alone is rounded.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import harness
import measure
from workspace import Workspace

RATIOS = (5.5, 7.5, 10)
WIDTHS = (6, 4, 3)
LAYER_WIDTH = 6
FLAGS = ("--prefer", "accuracy", "--target", "host")

Point = tuple[float, float]


def point(path: Path, workspace: Workspace) -> Point:
    return measure.size(path) / 1e6, harness.error(path, workspace)


def curves(workspace: Workspace, layers: list[dict[str, Any]]) -> dict[str, list[Point]]:
    plan, total = workspace.folder / "even.json", sum(layer["weights"] for layer in layers)
    even = [{"name": layer["name"], "sensitivity": layer["weights"] / total} for layer in layers]
    plan.write_text(json.dumps({"layers": even}))
    budgets: dict[str, list[tuple[object, ...]]] = {
        "IDM": [("--ratio", ratio) for ratio in RATIOS],
        "No sensitivity": [("--ratio", ratio, "--plan", plan) for ratio in RATIOS],
        "One width": [("--bits", bits) for bits in WIDTHS],
    }
    points: dict[str, list[Point]] = {label: [] for label in budgets}
    for label, each in budgets.items():
        for flags in each:
            try:
                artifact = harness.compile_model(workspace, "curve", *FLAGS, *flags)[0]
            except subprocess.CalledProcessError as failure:
                # Status 1 says that this size would leave the model useless.
                if failure.returncode != 1:
                    raise
            else:
                points[label].append(point(artifact, workspace))
    return points


def layer_errors(workspace: Workspace, name: str) -> Point:
    """The predicted and the measured error, as KL or squared relative error."""
    pins = ("--bits", 32, "--layer", f"{name}={LAYER_WIDTH}")
    report = harness.compile_model(workspace, "layer", *FLAGS, *pins)[1]
    predicted = next(each["predicted_error"] for each in report["layers"] if each["name"] == name)
    return predicted, report["error"]["value"] ** (2 if workspace.metric == "relative" else 1)


def plot_model(name: str, data: Path, above: Any, below: Any) -> None:
    workspace = harness.prepare(name, data)
    layers = harness.itc("inspect", workspace.model)["layers"]
    rows: list[list[str | float]] = []
    for label, points in curves(workspace, layers).items():
        above.plot(*zip(*points, strict=True), marker="o", label=label)
        rows += [[label, *each] for each in points]
    peers = [point(path, workspace) for path in workspace.peers("int8")]
    above.scatter(*zip(*peers, strict=True), marker="x", color="black", label="int8 peers")
    above.set(title=name, xlabel="MB", ylabel=f"{workspace.metric} error", yscale="log")
    harness.print_table(name, ["Allocation", "MB", "Error"], rows)

    predicted, measured = np.array([layer_errors(workspace, layer["name"]) for layer in layers]).T
    below.loglog(predicted, measured, ".")
    below.axline((predicted.min(),) * 2, (predicted.max(),) * 2, color="grey", linewidth=0.7)
    below.tick_params(axis="x", which="minor", labelbottom=False)
    below.set(xlabel="a layer's predicted error", ylabel="measured")
    low, middle, high = np.percentile(measured / predicted, [10, 50, 90])
    print(f"\nMeasured over predicted: {middle:.2f}; 80% of layers from {low:.2f} to {high:.2f}")


if __name__ == "__main__":
    arguments = harness.parse_arguments("idm", __doc__, ["minilm", "resnet18", "mobilenetv2"])
    count = len(arguments.models)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "itc"})
    figure, axes = plt.subplots(
        2, count, figsize=(3.6 * count, 6.4), squeeze=False, layout="constrained"
    )
    for model, column in zip(arguments.models, axes.T, strict=True):
        plot_model(model, arguments.data, *column)
    axes[0, 0].legend()
    figure.savefig(harness.ROOT / "docs/idm.svg", metadata={"Date": None})
