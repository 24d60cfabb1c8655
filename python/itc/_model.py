"""A loaded artifact."""

import contextlib
import json
import os
import sys
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike

from itc import _runtime
from itc._arrays import Feed
from itc._errors import Error
from itc._table import layers_as_html

Path = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class TensorSpec:
    """An input or an output. `type` is NumPy's name, and a free axis has text in `shape`."""

    name: str
    type: str
    shape: tuple[int | str, ...]

    def __repr__(self) -> str:
        return f"{self.name}: {self.type}[{', '.join(map(str, self.shape))}]"


class _Attachments(Mapping[str, bytes]):
    def __init__(self, handle: object, names: Iterable[str]) -> None:
        self._handle = handle
        self._positions = {name: position for position, name in enumerate(names)}

    def __getitem__(self, name: str) -> bytes:
        return _runtime.read_attachment(self._handle, self._positions[name])

    def __contains__(self, name: object) -> bool:
        return name in self._positions

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)


class Model:
    """What `load` and `compile` give. Any number of threads may run it at once, and it pickles.

    `inputs` and `outputs` describe its tensors, and `attachments` maps the name of each attached
    file to its bytes. `target` names the code that this processor runs. It is `None` for a model
    that was compiled for other processors only, which does everything but `run`.
    """

    def __init__(
        self,
        source: Path | bytes,
        threads: int = 0,
        cache_dir: Path | None = None,
        max_scratch: int | None = None,
        must_run: bool = True,
    ) -> None:
        self._settings = threads, cache_dir and os.fspath(cache_dir), max_scratch, must_run
        self._content = source if isinstance(source, bytes) else b""
        self._path = "" if isinstance(source, bytes) else os.fspath(source)
        loaded = _runtime.load(
            os.fsencode(self._path),
            self._content,
            threads,
            os.fsencode(cache_dir or ""),
            sys.maxsize if max_scratch is None else max_scratch,
            must_run,
        )
        self._handle, inputs, outputs, self._stored_sizes = loaded[:4]
        self._targets, self.target, self._report, self._checksum = loaded[4:]
        self.inputs = [TensorSpec(*spec) for spec in inputs]
        self.outputs = [TensorSpec(*spec) for spec in outputs]
        self.attachments: Mapping[str, bytes] = _Attachments(
            self._handle, (name for name, _ in self._stored_sizes)
        )
        self._size = len(self._content)
        if self._path:
            # An open file costs no memory, and outlasts the removal or replacement of its name.
            self._file = os.open(self._path, os.O_RDONLY)
            weakref.finalize(self, os.close, self._file)
            self._size = os.fstat(self._file).st_size

    def run(self, feeds: Mapping[str, ArrayLike]) -> Feed:
        """Take NumPy arrays or PyTorch tensors by name, and return the outputs, in order."""
        return _runtime.run(self._handle, feeds)

    @cached_property
    def report(self) -> dict[str, Any]:
        """The sizes, the error and the layers, as `itc inspect --json` gives them."""
        report: dict[str, Any] = json.loads(self._report)
        report.pop("storage", None)
        return report | {
            "artifact_bytes": self._size,
            "targets": list(self._targets),
            "attachments": [
                {"name": name, "bytes": len(self.attachments[name]), "stored_bytes": stored}
                for name, stored in self._stored_sizes
            ],
        }

    def to_bytes(self) -> bytes:
        """The artifact."""
        if not self._path:
            return self._content
        # One read gives at most 2 GB.
        step = 1 << 30
        content = b"".join(
            os.pread(self._file, min(step, self._size - start), start)
            for start in range(0, self._size, step)
        )
        with contextlib.suppress(Error):
            if _runtime.checksum_of(content) == self._checksum:
                return content
        raise Error(f"{self._path} has been overwritten since the model was loaded from it")

    def save(self, path: Path) -> None:
        """Write the artifact, whole or not at all."""
        _runtime.write_file(os.fsencode(path), self.to_bytes())

    def __reduce__(self) -> tuple[type["Model"], tuple[object, ...]]:
        return Model, (self.to_bytes(), *self._settings)

    def __repr__(self) -> str:
        return f"<itc.Model {self.inputs} -> {self.outputs}>"

    def _repr_html_(self) -> str:
        return layers_as_html(repr(self), self.report)


def load(
    path: Path | bytes,
    threads: int = 0,
    *,
    cache_dir: Path | None = None,
    max_scratch: int | None = None,
) -> Model:
    """Load an artifact from its path or its bytes.

    A call uses at most `threads` threads; 0 means one for each available core. With `cache_dir`,
    the decoded weights are mapped from a file there, which processes share. A call that needs more
    than `max_scratch` bytes of scratch memory raises `Error`.
    """
    return Model(path, threads, cache_dir, max_scratch)
