"""Compare ITC with ONNX Runtime and OpenVINO, and print a Markdown table for each model.

ITC is given half the bytes of the most accurate int8 peer. Errors are against PyTorch, on samples
that no engine was calibrated on. Run it with `./dev bench`, on an otherwise idle machine. Exports
and peers are kept in .cache/bench; delete that after changing the data.

The data folder holds:

  sst2/train.tsv, dev.tsv  SST-2: a header, then a sentence and its label on each line
  stsb/dev.csv             STS-B: two sentences and their similarity on each line
  agnews/test.csv          AG News: a class, a title and a body on each line; used for timing
  photos/labels.tsv        a header, then a file in photos/, its ImageNet class, and
                           "calibration" or "test" on each line; the images are 224 x 224
"""

import argparse
import contextlib
import multiprocessing
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import measure
from workspace import Feed, Workspace

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 3
METRICS = {
    "distilbert": "kl",
    "minilm": "relative",
    "resnet18": "kl",
    "resnet50": "kl",
    "mobilenetv2": "kl",
}

Result = TypeVar("Result")


def alone(job: Callable[..., Result], *arguments: object) -> Result:
    """Run a job in a new process, since an idle engine's spinning threads would slow the next."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def prepare(name: str, data: Path, workspace: Workspace) -> list[Path]:
    """Export the model and build its peers."""
    # Imported here, to keep PyTorch and NNCF out of the processes that are timed.
    import models
    import peers

    with contextlib.redirect_stdout(sys.stderr):
        if not workspace.reference.exists():
            models.export(name, data, workspace)
        return peers.build(name, workspace)


def compile_within(limit: int, workspace: Workspace) -> Path:
    artifact = workspace.folder / "itc.itc"
    command: list[str | Path] = [ROOT / "build/bin/itc", "compile", workspace.model, "-o", artifact]
    command += [f"--calibration={workspace.folder / 'calibration'}", f"--max-size={limit}"]
    subprocess.run(command, stdout=sys.stderr, check=True)
    return artifact


def best_latencies(paths: list[Path], threads: int, feed: Feed) -> dict[Path, float]:
    """Time the contenders in turns, so that a slow spell of the machine favours none."""
    rounds = [
        {path: alone(measure.latency, path, threads, feed) for path in paths} for _ in range(ROUNDS)
    ]
    return {path: min(times[path] for times in rounds) for path in paths}


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def compare(name: str, data: Path, threads: int) -> None:
    workspace, metric = Workspace(ROOT / ".cache" / "bench" / name), METRICS[name]
    peers = alone(prepare, name, data, workspace)
    errors = {path: alone(measure.error, path, threads, workspace, metric) for path in peers}
    rival = min((path for path in peers if "-int" in path.stem), key=errors.__getitem__)
    artifact = compile_within(measure.size(rival) // 2, workspace)
    errors[artifact] = alone(measure.error, artifact, threads, workspace, metric)
    feeds = workspace.read("timing")
    timings = [best_latencies(list(errors), threads, feed) for feed in feeds.values()]

    print(f"\n### {name}, {threads} threads\n")
    print_row("Engine", "MB", f"Error ({metric})", *(f"{label}, ms" for label in feeds))
    print_row("---", *["---:"] * (2 + len(feeds)))
    for path, error in errors.items():
        times = (f"{timing[path]:.2f}" for timing in timings)
        print_row(path.stem, f"{measure.size(path) / 1e6:.2f}", f"{error:.2g}", *times)
    gains = (min(timing[path] for path in peers) / timing[artifact] for timing in timings)
    print_row("Speed-up over the fastest peer", "", "", *(f"{gain:.2f}x" for gain in gains))


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(METRICS)} (default: all)")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    if unknown := sorted(set(arguments.models) - set(METRICS)):
        parser.error(f"unknown models: {', '.join(unknown)}")
    for name in arguments.models or METRICS:
        compare(name, arguments.data, arguments.threads)


if __name__ == "__main__":
    main()
