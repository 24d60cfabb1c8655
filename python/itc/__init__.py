"""Compile models to small artifacts of native code, and run them.

    model = itc.compile("model.onnx", calibration=feeds, ratio=8)
    model.save("model.itc")
    outputs = itc.load("model.itc").run({"input_ids": ids, "attention_mask": mask})

`compile`, `validate`, `bench` and `inspect` load the compiler when they are first called. The rest
needs only NumPy.
"""

from itc._bench import bench, inspect
from itc._compile import compile
from itc._errors import BudgetError, Error
from itc._model import Model, TensorSpec, load
from itc._options import Report
from itc._session import InferenceSession, NodeArg
from itc._validate import validate

__all__ = [
    "BudgetError",
    "Error",
    "InferenceSession",
    "Model",
    "NodeArg",
    "Report",
    "TensorSpec",
    "bench",
    "compile",
    "inspect",
    "load",
    "validate",
]
