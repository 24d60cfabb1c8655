"""What the benchmarks share: their models, the compiler, fair timing and tables.

Exports and peers are kept in .cache/bench; delete that after changing the data.
"""

import argparse
import contextlib
import json
import multiprocessing
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import measure
from workspace import Feed, Workspace

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"
CACHE = ROOT / ".cache" / "bench"
ROUNDS = 3

DATA_HELP = """The data folder holds:

  sst2/train.tsv, dev.tsv  SST-2: a header, then a sentence and its label on each line
  stsb/dev.csv             STS-B: two sentences and their similarity on each line
  agnews/test.csv          AG News: a class, a title and a body on each line
  photos/labels.tsv        a header, then a file in photos/, its ImageNet class, and
                           "calibration" or "test" on each line; the images are 224 x 224
  speech/*.flac            utterances at 16 kHz
  models/*.onnx            small models, for the benchmark `shipped`
"""

Result = TypeVar("Result")


def parse_arguments(name: str, summary: str | None, models: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog=f"./dev bench {name}",
        description=summary,
        epilog=DATA_HELP,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("models", nargs="*", default=models, help=f"default: {' '.join(models)}")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    return arguments


def alone(job: Callable[..., Result], *arguments: object) -> Result:
    """Run a job in a new process, since an idle engine's spinning threads would slow the next."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def _prepare(name: str, data: Path, workspace: Workspace) -> None:
    # Imported here, to keep PyTorch and NNCF out of the processes that are timed.
    import models
    import peers

    with contextlib.redirect_stdout(sys.stderr):
        if not workspace.reference.exists():
            models.export(name, data, workspace)
        peers.build(name, workspace)


def prepare(name: str, data: Path) -> Workspace:
    """Export one of `models.CASES` and build its peers, unless that has been done."""
    workspace = Workspace(CACHE / name)
    alone(_prepare, name, data, workspace)
    return workspace


def itc(*arguments: object) -> dict[str, Any]:
    """Run a command, and return its report."""
    command = [str(part) for part in (BIN / "itc", *arguments, "--json")]
    return dict(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def compile_model(workspace: Workspace, name: str, *flags: object) -> tuple[Path, dict[str, Any]]:
    """Return the artifact and its report."""
    folder = workspace.folder
    artifact = folder / f"{name}.itc"
    data = ("--calibration", folder / "calibration", "--cache", folder / "analyses")
    metric = ("--metric", workspace.metric)
    return artifact, itc("compile", workspace.model, "-o", artifact, *data, *metric, *flags)


def compile_to_half(workspace: Workspace) -> Path:
    """Compile to half the bytes of the most accurate int8 peer."""
    rival = min(workspace.peers("int"), key=lambda path: error(path, workspace))
    return compile_model(workspace, "itc-half", "--max-size", measure.size(rival) // 2)[0]


def error(path: Path, workspace: Workspace) -> float:
    """The error on the test samples. That of a peer is measured once."""
    saved = path.with_suffix(".error")
    if path.suffix == ".itc" or not saved.exists():
        saved.write_text(repr(alone(measure.error, path, workspace)))
    return float(saved.read_text())


def race(paths: Sequence[Path], threads: int, feeds: Iterable[Feed]) -> dict[Path, list[float]]:
    """Each contender's milliseconds on each feed. They take turns, so that a slow spell of the
    machine favours none, and each keeps its best turn."""
    listed = list(feeds)
    rounds = [
        {path: alone(measure.latencies, path, threads, listed) for path in paths}
        for _ in range(ROUNDS)
    ]
    return {path: list(map(min, *(times[path] for times in rounds))) for path in paths}


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Print Markdown, with numbers to three digits."""
    print(f"\n### {title}\n")
    for row in (header, ["---"] + ["---:"] * (len(header) - 1), *rows):
        cells = (cell if isinstance(cell, str) else f"{float(f'{cell:.3g}'):g}" for cell in row)
        print("|", " | ".join(cells), "|", flush=True)
