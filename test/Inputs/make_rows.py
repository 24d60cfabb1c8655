"""Write 400 seeded rows of 4 floats to a .npy file.

The columns are unit normal, and either `independent` or nearly all `alike`.
"""

import sys

import numpy as np

kind, path = sys.argv[1:]
rows = np.random.default_rng(0).standard_normal((400, 4), dtype=np.float32)
np.save(path, {"independent": rows, "alike": rows[:, :1] + rows / 100}[kind])
