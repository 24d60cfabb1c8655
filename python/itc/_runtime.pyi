from collections.abc import Mapping
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

_Specs: TypeAlias = tuple[tuple[str, str, tuple[int | str, ...]], ...]

def load(
    path: bytes, content: bytes, threads: int, cache: bytes, scratch_limit: int, /
) -> tuple[object, _Specs, _Specs, tuple[str, ...], str, str, int]:
    """Read `path` or, if that is empty, `content`.

    Gives a handle, the inputs, outputs, attachments' names, target, report and checksum.
    """

def run(handle: object, feeds: Mapping[str, ArrayLike], /) -> dict[str, NDArray[Any]]: ...
def read_attachment(handle: object, index: int, /) -> bytes: ...
def checksum_of(content: bytes, /) -> int: ...
def write_file(path: bytes, content: bytes, /) -> None: ...
