from collections.abc import Mapping
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

_Specs: TypeAlias = tuple[tuple[str, str, tuple[int | str, ...]], ...]

def load(
    path: bytes, content: bytes, threads: int, cache: bytes, scratch_limit: int, must_run: bool, /
) -> tuple[
    object, _Specs, _Specs, tuple[tuple[str, int], ...], tuple[str, ...], str | None, str, int
]:
    """Read `path` or, if that is empty, `content`.

    Gives a handle, the inputs, the outputs, each attachment's name and stored size, all targets,
    the one that runs here, the report and the checksum.
    """

def run(handle: object, feeds: Mapping[str, ArrayLike], /) -> dict[str, NDArray[Any]]: ...
def read_attachment(handle: object, index: int, /) -> bytes: ...
def checksum_of(content: bytes, /) -> int: ...
def write_file(path: bytes, content: bytes, /) -> None: ...
