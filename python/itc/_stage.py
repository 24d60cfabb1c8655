"""Models and data in memory, as the files that the commands read."""

import contextlib
import os
import pathlib
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from itc import _compiler
from itc._arrays import Feed, as_array
from itc._errors import Error
from itc._model import Model, Path
from itc._options import ImportOptions
from itc._samples import Inputs, is_path, read_feeds


def is_a(value: object, package: str, name: str) -> bool:
    """`isinstance`, for a package that may not be installed."""
    return any(
        base.__name__ == name and base.__module__.startswith(package)
        for base in type(value).__mro__
    )


def _write_feed(path: pathlib.Path, feed: Feed) -> None:
    # `np.savez` would take an input called "file" for its own argument.
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in feed.items():
            if array.dtype.kind not in "biuf":
                raise Error(f"input '{name}': expected numbers, but found {array.dtype}")
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array)


class Stage:
    """A temporary folder. Samples go there one by one, so memory does not grow with them."""

    def __init__(self, folder: pathlib.Path, options: ImportOptions) -> None:
        if unknown := options.keys() - ImportOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.folder, self.options = folder, options
        self.changes = self._specialization()

    def new_path(self, name: str) -> pathlib.Path:
        return pathlib.Path(tempfile.mkdtemp(dir=self.folder), name)

    def _specialization(self) -> _compiler.Specialization:
        options, changes = self.options, _compiler.Specialization()
        changes.shapes = [
            f"{name}={'x'.join('?' if size is None else str(size) for size in shape)}"
            for name, shape in (options.get("shape") or {}).items()
        ]
        changes.values = [
            f"{name}={','.join(str(+number) for number in as_array(value).ravel().tolist())}"
            for name, value in (options.get("fix") or {}).items()
        ]
        changes.entry, changes.pool = options.get("entry", ""), options.get("pool", "")
        changes.normalize = options.get("normalize", False)
        changes.unknown_token = options.get("unknown_token", -1)
        tokens = options.get("keep_tokens")
        if changes.normalize and not changes.pool:
            raise Error("normalize needs pool")
        if (tokens is None) != (changes.unknown_token < 0):
            raise Error("keep_tokens and unknown_token need each other")
        if is_path(tokens):
            changes.keep_tokens = os.fspath(tokens)
        elif tokens is not None:
            path = self.new_path("keep_tokens")
            path.write_text("\n".join(str(int(token)) for token in tokens))
            changes.keep_tokens = str(path)
        return changes

    def model(self, source: Any, data: str = "") -> str:
        """The file of a model or an artifact. A module is exported to suit the staged `data`."""
        if is_path(source):
            return os.fspath(source)
        if isinstance(source, Model):
            source.save(path := self.new_path("model.itc"))
        elif is_a(source, "onnx", "ModelProto"):
            self._save_proto(source, path := self.new_path("model.onnx"))
        elif is_a(source, "torch", "Module") or is_a(source, "torch", "ExportedProgram"):
            from itc import _torch

            _torch.save(source, path := self.new_path("model.pt2"), data, self.options)
        else:
            raise Error(
                "expected a path, an itc.Model, an ONNX ModelProto, an ExportedProgram or an "
                f"nn.Module, but found {type(source).__name__}"
            )
        return str(path)

    @staticmethod
    def _save_proto(proto: Any, path: pathlib.Path) -> None:
        import onnx

        # Moving the weights out, as a model past 2 GB needs, would change the caller's proto.
        copy = onnx.ModelProto()
        copy.CopyFrom(proto)
        onnx.save(copy, path, save_as_external_data=True, location="weights")

    def _inputs_of(self, source: Any, state: Mapping[str, str] | None) -> Inputs:
        if is_a(source, "torch", "Module"):
            from itc import _torch

            inputs = _torch.inputs_of(source, self.options.get("example_inputs"))
        else:
            names = _compiler.list_inputs(source, self.changes.entry)
            inputs = Inputs(names, len(names))
        absent = {*(self.options.get("fix") or ()), *(state or {}).values()}
        return Inputs(
            [name for name in inputs.names if name not in absent],
            sum(name not in absent for name in inputs.names[: inputs.required]),
        )

    def model_and_data(
        self, source: Any, data: Path | Iterable[Any] | None, state: Mapping[str, str] | None
    ) -> tuple[str, str]:
        """The files of both. A module needs the data to be exported, and data the model's names."""
        if not is_a(source, "torch", "Module"):
            source = self.model(source)
        if data is None or is_path(data):
            staged = os.fspath(data or "")
        else:
            folder = self.new_path("samples")
            folder.mkdir()
            count = 0
            inputs = cache(lambda: self._inputs_of(source, state))
            for count, feed in enumerate(read_feeds(data, inputs), 1):
                _write_feed(folder / f"{count - 1:08}.npz", feed)
            if count == 0:
                raise Error("expected samples, but the data is empty")
            staged = str(folder)
        return self.model(source, staged), staged

    def labels(self, labels: Path | ArrayLike | None) -> str:
        if labels is None or is_path(labels):
            return os.fspath(labels or "")
        np.save(path := self.new_path("labels.npy"), as_array(labels))
        return str(path)

    def without_paths(self, text: str) -> str:
        """Call the staged files by what they hold."""
        folder = re.escape(str(self.folder)) + r"/\w+/"
        text = re.sub(folder + r"samples/(\d+)\.npz", lambda found: f"item {int(found[1])}", text)
        return re.sub(folder, "", text)


@contextlib.contextmanager
def staging(options: ImportOptions) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="itc-") as folder:
        stage = Stage(pathlib.Path(folder), options)
        try:
            yield stage
        except Error as error:
            error.args = (stage.without_paths(str(error)),)
            raise
