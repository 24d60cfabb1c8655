"""Arrays that end, or start, at a page which cannot be touched."""

import ctypes
import mmap

import numpy as np

PAGE = mmap.PAGESIZE
LIBC = ctypes.CDLL(None)


def guarded(array, at_end):
    """A copy that cannot be written either."""
    pages = -(-array.nbytes // PAGE)
    memory = np.frombuffer(mmap.mmap(-1, (pages + 2) * PAGE), np.uint8)
    start = (pages + 1) * PAGE - array.nbytes if at_end else PAGE
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    for first, count, protection in (0, pages + 2, 0), (1, pages, mmap.PROT_READ):
        address = ctypes.c_void_p(memory.ctypes.data + first * PAGE)
        assert LIBC.mprotect(address, ctypes.c_size_t(count * PAGE), protection) == 0
    return copy
