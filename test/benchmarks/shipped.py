"""Time the small models of DATA/models, as their makers ship them, beside the peers' float.

They are compiled without data, to the default budget and at 32 bits, and run on noise. The default
is also timed without Python, as the C API runs it, and as a whole `itc run` process.
"""

import time
from pathlib import Path

import numpy as np
import onnxruntime

import harness
import measure
from workspace import Feed

THREADS = 2
# A free axis is 1, but for these.
SHAPES: dict[str, dict[str, tuple[int, ...]]] = {
    "ppocr_cls": {"x": (1, 3, 48, 192)},
    "silero_vad": {"input": (1, 576)},
    "swift_f0": {"input_audio": (1, 16000)},
}
INTEGERS = {"sr": 16000}


def make_feed(model: Path) -> Feed:
    generator, feed = np.random.default_rng(0), {}
    for spec in onnxruntime.InferenceSession(model).get_inputs():
        fixed = [extent if isinstance(extent, int) else 1 for extent in spec.shape]
        shape = SHAPES.get(model.stem, {}).get(spec.name, fixed)
        kind = spec.type.removeprefix("tensor(").removesuffix(")")
        if kind.startswith("int"):
            feed[spec.name] = np.full(shape, INTEGERS.get(spec.name, 65), kind)
        else:
            feed[spec.name] = generator.random(shape).astype("float32" if kind == "float" else kind)
    return feed


def opens(path: Path) -> bool:
    try:
        measure.load(path, THREADS)
    except RuntimeError:
        return False
    return True


def measure_model(model: Path) -> list[str | float]:
    folder = harness.CACHE / "shipped"
    folder.mkdir(parents=True, exist_ok=True)
    feed, data = make_feed(model), folder / "input.npz"
    np.savez(data, allow_pickle=False, **feed)
    default, exact = folder / "default.itc", folder / "float32.itc"
    harness.itc("compile", model, "-o", default)
    harness.itc("compile", model, "-o", exact, "--bits", 32)

    # A model's suffix picks its engine, and OpenVINO reads ONNX by any name.
    for_openvino = folder / "float.openvino"
    for_openvino.write_bytes(model.read_bytes())
    contenders = [model, for_openvino, exact, default]
    times = harness.race(
        [path for path in contenders if harness.alone(opens, path)], THREADS, [feed]
    )

    flags = (default, "--input", data, "--threads", THREADS)
    native = harness.itc("bench", *flags)["results"][0]["inputs"][0]["median_ms"]
    start = time.perf_counter()
    harness.itc("run", *flags, "--output", folder / "output.npz")
    process = 1e3 * (time.perf_counter() - start)
    return [
        model.stem,
        *(times[path][0] if path in times else "refused" for path in contenders),
        native,
        process,
    ]


if __name__ == "__main__":
    arguments = harness.parse_arguments("shipped", __doc__, ["*"])
    folder = arguments.data / "models"
    paths = sorted(path for name in arguments.models for path in folder.glob(f"{name}.onnx"))
    header = ["Model", "ONNX Runtime", "OpenVINO", "ITC, 32 bits", "ITC, default"]
    header += ["Without Python", "`itc run`"]
    harness.print_table("Shipped models, ms", header, map(measure_model, paths))
