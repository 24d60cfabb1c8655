"""Compile transformers at 32 bits from each of PyTorch's three exporters.

Each is compared with PyTorch, and timed beside ONNX Runtime's faster form. The counts of attention
and norm operations show whether ITC recognised them as the exporter spelled them. DATA is not read.
"""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
import transformers

import harness
import measure
from models import FirstOutput

THREADS = 2
Example = tuple[torch.nn.Module, torch.Tensor]


class LanguageModel(torch.nn.Module):
    """Gives the model a mask: without one it calls `diff`, which TorchScript cannot export."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, use_cache=False)

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.model(x, attention_mask=torch.ones_like(x)).logits,)


CASES: dict[str, Callable[[], Example]] = {
    "vit": lambda: (
        transformers.AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224"),
        torch.randn(1, 3, 224, 224),
    ),
    "distilgpt2": lambda: (
        LanguageModel("distilbert/distilgpt2"),
        torch.randint(50000, (1, 32)),
    ),
    "whisper": lambda: (
        transformers.AutoModel.from_pretrained("openai/whisper-tiny").encoder,
        torch.randn(1, 80, 3000),
    ),
    "wav2vec2": lambda: (
        transformers.AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h"),
        torch.randn(1, 32000),
    ),
}


def export(module: torch.nn.Module, x: torch.Tensor, path: Path) -> None:
    if path.suffix == ".pt2":
        torch.export.save(torch.export.export(module, (x,)), path)
    else:
        dynamo = path.stem == "dynamo"
        torch.onnx.export(module, (x,), path, input_names=["x"], dynamo=dynamo, verbose=False)


def count_operations(model: Path) -> list[str]:
    text = model.with_suffix(".mlir")
    subprocess.run([harness.BIN / "itc-translate", "--import", model, "-o", text], check=True)
    command = (harness.BIN / "itc-opt", text, "--hir-simplify")
    simplified = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [str(simplified.count(name)) for name in ("hir.attention", "hir.norm")]


def measure_model(name: str) -> Iterator[list[str | float]]:
    folder = harness.CACHE / "exporters" / name
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    model, x = CASES[name]()
    module, feed = FirstOutput(model).eval(), {"x": x.numpy()}
    with torch.no_grad():
        expected = module(x).numpy().astype(np.float64)
    sources = [folder / file for file in ("program.pt2", "torchscript.onnx", "dynamo.onnx")]
    artifacts = [source.with_suffix(".itc") for source in sources]
    for source, artifact in zip(sources, artifacts, strict=True):
        if not source.exists():
            export(module, x, source)
        harness.itc("compile", source, "-o", artifact, "--bits", 32, "--target", "host")
    times = harness.race(sources[1:] + artifacts, THREADS, [feed])
    peer = min(times[source][0] for source in sources[1:])
    for source, artifact in zip(sources, artifacts, strict=True):
        error = measure.distance("relative", expected, measure.outputs(artifact, [feed]))
        yield [name, source.name, error, *count_operations(source), peer, times[artifact][0]]


if __name__ == "__main__":
    names = harness.parse_arguments("exporters", __doc__, list(CASES)).models
    header = [
        "Model",
        "Form",
        "Relative error",
        "Attentions",
        "Norms",
        "ONNX Runtime, ms",
        "ITC, ms",
    ]
    harness.print_table("Exporters", header, [row for name in names for row in measure_model(name)])
