"""Writes the .pt2 files of this folder, and beside each the .npz that PyTorch computes.

It needs PyTorch 2.9 or later; the tests do not. With names, it writes those fixtures only.
"""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np
import operators
import torch
from torch import nn
from torch.export import Dim
from torch.export.pt2_archive._package import package_pt2

FOLDER = Path(__file__).parent


class Function(nn.Module):
    """One of `operators.FAMILIES`, whose weights are made when it first asks for them."""

    def __init__(self, function):
        super().__init__()
        self.function, self.weights = function, nn.ParameterList()

    def forward(self, x, n):
        known = iter(list(self.weights))

        def weight(*shape):
            found = next(known, None)
            return self.weights.append(torch.randn(shape))[-1] if found is None else found

        return self.function(x, n, weight)


class Encoder(nn.Module):
    """Tied weights, both wrappers, and a mask whose batch gets a symbol of its own."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(40, 8)
        self.blocks = nn.ModuleList([nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)])
        self.head = nn.Linear(8, 40, bias=False)
        self.head.weight = self.embedding.weight
        self.register_buffer("positions", torch.randn(16, 8), persistent=False)

    def forward(self, tokenIds, mask, scale=2):
        batch, length = tokenIds.shape
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            x = self.embedding(tokenIds) * scale + self.positions[:length].sin()
        padding = mask[torch.arange(batch)[:, None], torch.arange(length)] == 0
        x = self.blocks[0](x, src_key_padding_mask=padding)
        return self.head(x), None, x[:, 0]


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 4, 2, batch_first=True, bidirectional=True)
        self.gru, self.rnn = nn.GRU(8, 3), nn.RNN(3, 2, bias=False, nonlinearity="relu")
        self.lstm_cell, self.gru_cell = nn.LSTMCell(3, 4), nn.GRUCell(3, 4)

    def forward(self, x):
        y, (h, c) = self.lstm(x)
        y, last = self.gru(y)
        step = self.lstm_cell(x[:, 0], (h[0], c[1]))
        return y, h, c, last, self.rnn(y)[0], step[1], self.gru_cell(x[:, 1], step[0])


class Weights(nn.Module):
    """Views of one storage, and every kind of element."""

    def __init__(self):
        super().__init__()
        base = torch.randn(8, 8)
        self.register_buffer("rows", base[2:6])
        self.register_buffer("columns", base[4:, 1::2].t())
        self.register_buffer("repeated", base[0].expand(4, 8))
        self.register_buffer("brain", base[:4].bfloat16())
        self.register_buffer("flags", base[:4] > 0)
        self.register_buffer("small", (base[:4] * 20).to(torch.int8))
        self.wide, self.narrow = base[:4].double(), nn.Parameter(base[:4].half())

    def forward(self, x):
        others = self.brain.float() + self.flags + self.small + self.wide.float() + self.narrow
        return self.columns @ (x * self.rows + self.repeated) + others


class Lambda(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.register_buffer("state", torch.zeros(2))

    def forward(self, x, y):
        return self.function(self, x, y)


def without_sources(program):
    """Drops what names the author's files, and what only PyTorch reads."""
    for module in program.graph_module.modules():
        for node in module.graph.nodes if isinstance(module, torch.fx.GraphModule) else []:
            for key in ("stack_trace", "from_node", "torch_fn"):
                node.meta.pop(key, None)
    program.example_inputs = None
    return program


def save(name, program):
    """Deflates the archive, since its JSON is long."""
    stored = io.BytesIO()
    torch.export.save(without_sources(program), stored)
    with zipfile.ZipFile(stored) as source, zipfile.ZipFile(FOLDER / f"{name}.pt2", "w") as target:
        for entry in source.namelist():
            target.writestr(zipfile.ZipInfo(entry), source.read(entry), zipfile.ZIP_DEFLATED, 9)


def record(name, module, **inputs):
    results = module(*inputs.values())
    if not isinstance(results, dict):
        tensors = results if isinstance(results, tuple) else [results]
        tensors = [tensor for tensor in tensors if tensor is not None]
        results = {f"output_{index}": tensor for index, tensor in enumerate(tensors)}
    arrays = {f"in.{key}": value for key, value in inputs.items()}
    arrays |= {f"out.{key}": value for key, value in results.items()}
    arrays = {key: value.detach().numpy() for key, value in arrays.items()}
    np.savez_compressed(FOLDER / f"{name}.npz", **arrays)


def save_both_forms(name, program):
    core = program.run_decompositions()
    save(name, program)
    save(f"{name}.core", core)


def family(function):
    def sample(batch, length):
        return {"x": torch.randn(batch, 4, length, 6), "n": torch.randint(4, (batch, length))}

    module = Function(function).eval()
    record(function.__name__, module, **sample(2, 5))
    sizes = {"x": {0: Dim.AUTO, 2: Dim.AUTO}, "n": {0: Dim.AUTO, 1: Dim.AUTO}}
    program = torch.export.export(module, tuple(sample(3, 7).values()), dynamic_shapes=sizes)
    save_both_forms(function.__name__, program)


def encoder():
    module = Encoder().eval()
    mask = torch.tensor([[1, 1, 1, 0], [1, 1, 1, 1], [1, 0, 0, 0]])
    record("encoder", module, tokenIds=torch.randint(40, (3, 4)), mask=mask)
    example = (torch.randint(40, (2, 5)), torch.ones(2, 5, dtype=torch.int64), 2)
    length = Dim("length", max=16)
    sizes = ({0: Dim.AUTO, 1: length}, {0: Dim.AUTO, 1: length}, None)
    save_both_forms("encoder", torch.export.export(module, example, dynamic_shapes=sizes))


def recurrent():
    module, x = Recurrent().eval(), torch.randn(2, 5, 3)
    record("recurrent", module, x=x)
    save("recurrent", torch.export.export(module, (x,)))


def weights():
    """Left as PyTorch writes it, with stored entries."""
    module, x = Weights(), torch.randn(4, 8)
    record("weights", module, x=x)
    torch.export.save(without_sources(torch.export.export(module, (x,))), FOLDER / "weights.pt2")


def export_lambda(function, **options):
    return torch.export.export(Lambda(function), (torch.ones(5), torch.ones(2)), **options)


def entries():
    """Several programs in one archive. The last three are refused."""
    size = Dim("size")
    programs = {
        "derived": export_lambda(
            lambda _, x, y: x[1::2] + y, dynamic_shapes=({0: 2 * size + 1}, {0: size})
        ),
        "total": export_lambda(lambda _, x, y: x.sum() + y),
        "stateful": export_lambda(lambda self, x, y: self.state.add_(y) + x[0]),
        "unsupported": export_lambda(lambda _, x, y: x.lgamma()[:2] + torch.rand_like(y)),
        "training": export_lambda(lambda _, x, y: torch.dropout(x, 0.5, True)),
    }
    programs = {name: without_sources(program) for name, program in programs.items()}
    package_pt2(FOLDER / "entries.pt2", exported_programs=programs)


def main():
    makers = {function.__name__: lambda f=function: family(f) for function in operators.FAMILIES}
    makers |= {maker.__name__: maker for maker in (encoder, recurrent, weights, entries)}
    for name in sys.argv[1:] or makers:
        torch.manual_seed(0)
        makers[name]()


if __name__ == "__main__":
    main()
