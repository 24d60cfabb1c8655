"""Compare ITC with ONNX Runtime and OpenVINO in each of their forms, on two threads.

ITC is compiled to half the bytes of the most accurate int8 peer, to the default budget, and at 16
and 32 bits. Errors are against PyTorch, on samples that no engine was calibrated on.
"""

from pathlib import Path

import harness
import measure

THREADS = 2


def compare(name: str, data: Path) -> None:
    workspace = harness.prepare(name, data)
    artifacts = [
        harness.compile_to_half(workspace),
        harness.compile_model(workspace, "itc-default")[0],
        *(harness.compile_model(workspace, f"itc-float{n}", "--bits", n)[0] for n in (16, 32)),
    ]
    feeds = workspace.read("timing")
    times = harness.race(workspace.peers() + artifacts, THREADS, feeds.values())
    smallest = min(feeds.values(), key=lambda feed: sum(array.size for array in feed.values()))
    rows: list[list[str | float]] = [
        [
            path.stem,
            measure.size(path) / 1e6,
            harness.error(path, workspace),
            *harness.alone(measure.start_up, path, THREADS, smallest),
            *milliseconds,
        ]
        for path, milliseconds in times.items()
    ]
    header = ["Engine", "MB", f"Error ({workspace.metric})", "First result, ms", "Memory, MB"]
    harness.print_table(name, header + [f"{label}, ms" for label in feeds], rows)


if __name__ == "__main__":
    models = ["distilbert", "minilm", "resnet18", "resnet50", "mobilenetv2", "vit", "whisper"]
    arguments = harness.parse_arguments("compare", __doc__, models)
    for model in arguments.models:
        compare(model, arguments.data)
