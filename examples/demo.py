"""Compile shapes.onnx to an eighth of its size, and show what ITC decided and what that cost.

Run it with `./dev demo`.
"""

import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import itc
import shapes

EXAMPLES = Path(__file__).resolve().parent
COMPILER = EXAMPLES.parent / "build" / "bin" / "itc"

Report = dict[str, Any]


def compile_model(artifact: Path, *flags: str | Path) -> Report:
    """Run `itc compile`, and return its report."""
    command = [COMPILER, "compile", EXAMPLES / "shapes.onnx", "-o", artifact, "--json", *flags]
    report: Report = json.loads(subprocess.check_output(command))
    return report


def show_layers(layers: list[Report]) -> None:
    row = "{:<16} {:>8} {:>8} {:>12} {:>11} {:>9}  {:<10} {:>4} {:>7}".format
    titles = "layer weights entropy sensitivity redundancy IDM class bits stored"
    print(row(*titles.split()))
    for layer in layers:
        terms = (f"{layer[key]:.3g}" for key in ("entropy", "sensitivity", "redundancy", "idm"))
        bits = layer["bits"], f"{layer['stored_bits']:.2f}"
        print(row(layer["name"], layer["weights"], *terms, layer["class"], *bits))
    print("\nLayers at each width")
    for width, count in sorted(Counter(layer["bits"] for layer in layers).items()):
        print(f"  {width:>2} bits  {count / len(layers):.0%}")


def show_size(report: Report) -> None:
    print("\nSize")
    print(f"  float weights  {report['original_bytes']:>7,} bytes")
    print(f"  coded weights  {report['weight_bytes']:>7,} bytes, {report['ratio']:.2f}x smaller")
    print(f"  whole file     {report['artifact_bytes']:>7,} bytes, with its machine code")


def show_quality(exact: NDArray[Any], compressed: NDArray[Any], labels: NDArray[Any]) -> None:
    difference = abs(compressed - exact)
    print(f"\nDifference from the float logits, on {len(labels)} new images")
    print(f"  largest   {difference.max():.4f}")
    print(f"  mean      {difference.mean():.4f}")
    print(f"  relative  {np.linalg.norm(difference) / np.linalg.norm(exact):.4f}")
    print("\nAccuracy")
    for name, logits in (("float", exact), ("compressed", compressed)):
        print(f"  {name:<10}  {(logits.argmax(1) == labels).mean():.1%}")


def main() -> None:
    images, labels = shapes.draw(1000, seed=0)
    with tempfile.TemporaryDirectory() as folder:
        calibration = Path(folder, "calibration.npy")
        np.save(calibration, shapes.draw(256, seed=1)[0])
        exact, compressed = Path(folder, "exact.itc"), Path(folder, "compressed.itc")
        compile_model(exact, "--bits", "32")
        report = compile_model(compressed, "--ratio", "8", "--calibration", calibration)
        logits = [itc.load(path).run({"image": images})["logits"] for path in (exact, compressed)]
    show_layers(report["layers"])
    show_size(report)
    show_quality(logits[0], logits[1], labels)


if __name__ == "__main__":
    main()
