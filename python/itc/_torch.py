"""Exporting and running PyTorch's modules."""

import contextlib
import inspect
import pathlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import torch

from itc import _compiler
from itc._arrays import Feed
from itc._errors import Error
from itc._options import ImportOptions
from itc._samples import Inputs

Axes = dict[str, set[int]]


def _parameters(module: Any) -> list[inspect.Parameter]:
    """Those of `forward` that have a name of their own."""
    return [
        parameter
        for parameter in inspect.signature(module.forward).parameters.values()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]


def inputs_of(module: Any, example: Any) -> Inputs:
    """What a sample holds: what the example does, or else what `forward` needs."""
    parameters = _parameters(module)
    names = [parameter.name for parameter in parameters]
    if not names:
        raise Error("expected the module's forward to name its arguments")
    if example is None:
        return Inputs(names, max(sum(each.default is each.empty for each in parameters), 1))
    if isinstance(example, Mapping):
        return Inputs(list(example), len(example))
    count = len(example) if isinstance(example, tuple | list) else 1
    return Inputs(names[:count], count)


def _arguments(module: Any, feed: Feed) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A call in `forward`'s own order. Calibration data is often float64, and weights are not."""
    weights = (each.dtype for each in module.parameters() if each.is_floating_point())
    floats = next(weights, torch.float32)
    tensors = {name: torch.tensor(array) for name, array in feed.items()}
    tensors = {name: x.to(floats) if x.is_floating_point() else x for name, x in tensors.items()}
    leading = []
    for parameter in _parameters(module):
        if parameter.name not in tensors or parameter.kind is parameter.KEYWORD_ONLY:
            break
        leading.append(tensors.pop(parameter.name))
    return tuple(leading), tensors


@contextlib.contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    training = [part for part in module.modules() if part.training]
    try:
        for part in training:
            part.training = False
        with torch.no_grad():
            yield
    finally:
        for part in training:
            part.training = True


def _read(data: str, first_name: str) -> Iterator[Feed]:
    files = _compiler.list_data_files(data) if data else []
    # A folder among them holds ONNX's tensors, which have no names for a module to go by.
    for file in (file for file in files if not file.is_dir()):
        loaded = np.load(file)
        yield {first_name: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)


def _survey(feeds: Iterator[Feed]) -> tuple[Feed, Axes]:
    """The largest sample, and the axes on which the samples differ."""
    largest = next(feeds, None)
    if largest is None:
        raise Error("exporting a module needs calibration data or example_inputs")
    shapes = {name: array.shape for name, array in largest.items()}
    axes: Axes = {name: set() for name in largest}

    def size(feed: Feed) -> int:
        return sum(int(np.prod(array.shape[1:])) for array in feed.values())

    for feed in feeds:
        # The compiler names what is wrong with such a sample.
        if {name: array.ndim for name, array in feed.items()} != {
            name: len(shape) for name, shape in shapes.items()
        }:
            continue
        for name, array in feed.items():
            axes[name].update(np.flatnonzero(np.not_equal(array.shape, shapes[name])).tolist())
        largest = max(largest, feed, key=size)
    return largest, axes


def _export(module: Any, example: Feed, axes: Axes) -> Any:
    # PyTorch fixes an axis whose example is 1, and equates axes whose examples are equal only
    # where the model does.
    grown = {}
    for name, array in example.items():
        grown[name] = array
        for axis in axes[name]:
            grown[name] = grown[name].repeat(2 if array.shape[axis] == 1 else 1, axis)
    positional, named = _arguments(module, grown)
    names = [parameter.name for parameter in _parameters(module)][: len(positional)]
    shapes = torch.export.ShapesCollection()
    for name, tensor in (dict(zip(names, positional, strict=True)) | named).items():
        shapes[tensor] = dict.fromkeys(axes[name], torch.export.Dim.DYNAMIC)
    with _evaluating(module):
        return torch.export.export(module, positional, named, dynamic_shapes=shapes)


def export(module: Any, data: str, options: ImportOptions) -> Any:
    """Leave free the axes that vary, those that are asked for, and the batch if it can be."""
    given = options.get("example_inputs")
    inputs = inputs_of(module, given)
    examples = [] if given is None else [inputs.feed_of(given)]
    example, axes = _survey(
        feed for part in (examples, _read(data, inputs.names[0])) for feed in part
    )
    for name, extra in (options.get("free_axes") or {}).items():
        if name not in axes:
            raise Error(f"free_axes: expected one of the inputs {list(axes)}, but found '{name}'")
        axes[name].update(axis % example[name].ndim for axis in extra)

    rows = next((len(array) for array in example.values() if array.ndim), 0)
    batched = {
        name: axes[name] | ({0} if array.shape[:1] == (rows,) else set())
        for name, array in example.items()
    }
    if batched != axes:
        # Not every model has a batch on its first axis.
        with contextlib.suppress(Exception):
            return _export(module, example, batched)
    try:
        return _export(module, example, axes)
    except Exception as error:
        raise Error(f"PyTorch cannot export the module: {error}") from error


def save(source: Any, path: pathlib.Path, data: str, options: ImportOptions) -> None:
    is_module = isinstance(source, torch.nn.Module)
    torch.export.save(export(source, data, options) if is_module else source, path)


def _tensors_in(result: Any) -> list[Any]:
    if isinstance(result, Mapping):
        result = list(result.values())
    if isinstance(result, tuple | list):
        return [tensor for part in result for tensor in _tensors_in(part)]
    return [] if result is None else [result]


def runner(source: Any) -> Callable[[Feed], list[Any]]:
    """Run a module, an exported program or the path of one in PyTorch itself."""
    if isinstance(source, torch.nn.Module):

        def call_module(feed: Feed) -> list[Any]:
            positional, named = _arguments(source, feed)
            with _evaluating(source):
                return _tensors_in(source(*positional, **named))

        return call_module

    program = source if hasattr(source, "graph") else torch.export.load(source)
    module = program.module()

    def call_program(feed: Feed) -> list[Any]:
        positional, named = program.call_spec.in_spec.unflatten(map(torch.tensor, feed.values()))
        with torch.no_grad():
            return _tensors_in(module(*positional, **named))

    return call_program
