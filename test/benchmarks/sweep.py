"""Time one artifact beside the int8 peers on many shapes, on one thread and on two."""

from pathlib import Path

import numpy as np

import harness
from workspace import Feed


def text_feeds(example: Feed) -> dict[str, Feed]:
    shapes = [(1, length) for length in (1, 7, 33, 100, 257, 512)] + [(4, 33), (64, 33)]
    return {
        f"{batch} x {length}": {
            "input_ids": np.resize(example["input_ids"], (batch, length)),
            "attention_mask": np.ones((batch, length), np.int64),
        }
        for batch, length in shapes
    }


def image_feeds(example: Feed) -> dict[str, Feed]:
    shapes = [(1, 33, 47), (1, 161, 97), (1, 299, 299), (1, 481, 641), (3, 97, 97), (64, 97, 97)]
    return {
        f"{batch} x {height} x {width}": {"x": np.resize(example["x"], (batch, 3, height, width))}
        for batch, height, width in shapes
    }


def sweep(name: str, data: Path) -> None:
    workspace = harness.prepare(name, data)
    example = next(iter(workspace.read("timing").values()))
    feeds = text_feeds(example) if "input_ids" in example else image_feeds(example)
    artifact, peers = harness.compile_to_half(workspace), workspace.peers("int8")
    columns: list[list[float]] = []
    for threads in 1, 2:
        times = harness.race([*peers, artifact], threads, feeds.values())
        columns += [times[artifact], list(map(min, *(times[peer] for peer in peers)))]
    header = ["Input", "ITC, 1 thread", "Fastest peer", "ITC, 2 threads", "Fastest peer"]
    harness.print_table(f"{name}, ms", header, zip(feeds, *columns, strict=True))


if __name__ == "__main__":
    arguments = harness.parse_arguments("sweep", __doc__, ["minilm", "resnet18"])
    for model in arguments.models:
        sweep(model, arguments.data)
