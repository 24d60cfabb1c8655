"""Anything that holds numbers, as an array that the runtime can read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from itc._errors import Error

Array = NDArray[Any]
Feed = dict[str, Array]


def as_array(value: Any) -> Array:
    """A dense, aligned and native array, which shares the value's memory if that is one."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        # NumPy has no such type.
        if str(value.dtype) == "torch.bfloat16":
            value = value.float()
        value = value.numpy()
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise Error(f"expected an array: {error}") from None
    if array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative:
        return array
    return array.astype(array.dtype.newbyteorder("="), order="C")
