"""Run and validate models that ITC has compiled.

model = itc.load("model.itc", threads=2)
outputs = model.run({"input_ids": ids, "attention_mask": mask})
"""

from itc._runtime import Error, Model, TensorSpec, load
from itc._validate import validate

__all__ = ["Error", "Model", "TensorSpec", "load", "validate"]
