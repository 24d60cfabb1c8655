"""Write the seeds of each fuzzer, into a folder of its name under the one that is given."""

import io
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx

import itc

ROOT = Path(__file__).resolve().parents[2]
MOST_MODEL_BYTES = 2000


def numpy_seeds() -> Iterator[bytes]:
    for dtype in "?", "i1", ">u2", "i8", "f2", ">f4", "f8":
        arrays = {"a": np.arange(6).astype(dtype).reshape(2, 1, 3).T, "b": np.ones((), dtype)}
        for save in np.savez, np.savez_compressed:
            save(file := io.BytesIO(), allow_pickle=False, **arrays)
            yield file.getvalue()
        np.save(file := io.BytesIO(), arrays["a"])
        yield file.getvalue()


def artifact_seeds() -> Iterator[bytes]:
    """Artifacts without their checksums, and each of their constants."""
    for budget in {"ratio": 12}, {"bits": 2}, {"bits": 16}:
        options: dict[str, Any] = {"target": "avx2", "attach": __file__, **budget}
        content = itc.compile(ROOT / "examples/shapes.onnx", **options).to_bytes()[:-8]
        yield content
        stream = io.BytesIO(content[12:])
        while header := stream.read(2):
            size = shift = 0
            while (byte := stream.read(1)[0]) >= 0x80:
                size, shift = size | (byte & 0x7F) << shift, shift + 7
            section = stream.read(size | byte << shift)
            if header[0] == 2:
                yield section


def onnx_seeds() -> Iterator[bytes]:
    """ONNX's own small models, also with their inputs as constants, so that folding runs."""
    for path in sorted(ROOT.glob("build/test/unit/Frontend/node/*/model.onnx")):
        model = onnx.load(path)
        yield model.SerializeToString()
        inputs = model.graph.input
        if all(each.type.HasField("tensor_type") for each in inputs):
            for index in reversed(range(len(inputs))):
                tensor = onnx.load_tensor(path.parent / f"input_{index}.pb")
                tensor.name = inputs[index].name
                model.graph.initializer.append(tensor)
                if index <= 1:
                    yield model.SerializeToString()


def slices(module: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """For each output, a program of only that, since small inputs are fuzzed faster."""
    graph, signature = module["graph"], module["signature"]

    def names_in(value: object) -> set[str]:
        return set(re.findall(r'"(?:as_)?name": "(\w+)"', json.dumps(value)))

    for output, spec in zip(graph["outputs"], signature["output_specs"], strict=True):
        needed, nodes = names_in([output, graph["inputs"]]), list[Any]()
        for node in reversed(graph["nodes"]):
            if needed & names_in(node["outputs"]):
                nodes.insert(0, node | {"metadata": {}})
                needed |= names_in([node["inputs"], node["outputs"]])
        values = {name: each for name, each in graph["tensor_values"].items() if name in needed}
        yield module | {
            "graph": graph | {"nodes": nodes, "outputs": [output], "tensor_values": values},
            "signature": signature | {"output_specs": [spec]},
        }


def torch_seeds() -> Iterator[bytes]:
    folder = ROOT / "test/Inputs/torch"
    yield (folder / "weights.pt2").read_bytes()
    for path in sorted(folder.glob("*.pt2")):
        entries: dict[str, Any] = {}
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                content, key = archive.read(name), name.partition("/")[2]
                if key.endswith(".json"):
                    entries[key] = json.loads(content)
                elif key.startswith(("data/weights", "data/constants")):
                    entries[key] = len(content)
                elif key.startswith("archive"):
                    entries[key] = content.decode()
        if program := entries.get("models/model.json"):
            for module in slices(program["graph_module"]):
                part = {"models/model.json": program | {"graph_module": module}}
                yield json.dumps(entries | part, separators=(",", ":")).encode()


if __name__ == "__main__":
    small_models = (seed for seed in onnx_seeds() if len(seed) <= MOST_MODEL_BYTES)
    makers = {"NumPy": numpy_seeds(), "Artifact": artifact_seeds(), "Torch": torch_seeds()}
    for fuzzer, seeds in (makers | {"Onnx": small_models}).items():
        corpus = Path(sys.argv[1], fuzzer)
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (corpus / f"seed-{number}").write_bytes(seed)
