"""Write ONNX's node tests, which its package makes in memory, to a folder for each."""

import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx.backend.test.case import node

# Its input is -1 in float32, in which ITC computes.
NEEDS_FLOAT64 = "test_log1p_near_negative_one_float64"
# Its outputs count the places beyond the padding, which ONNX Runtime and PyTorch do not.
MISCOUNTS = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def write_tensors(folder: Path, kind: str, values: list[object]) -> None:
    """Sequences and optionals are left out, since the models that have them are refused."""
    for index, value in enumerate(values):
        if isinstance(value, np.ndarray | np.generic):
            value = onnx.numpy_helper.from_array(np.asarray(value))
        if isinstance(value, onnx.TensorProto):
            onnx.save_tensor(value, folder / f"{kind}_{index}.pb")


if __name__ == "__main__":
    root = Path(sys.argv[1])
    shutil.rmtree(root, ignore_errors=True)
    # Some cases overflow or divide by zero on purpose.
    warnings.simplefilter("ignore")
    for case in node.collect_testcases():
        if case.name == NEEDS_FLOAT64:
            continue
        assert case.model and case.data_sets
        # GoogleTest takes only identifiers as names.
        folder = root / case.name.replace("-", "minus")
        folder.mkdir(parents=True)
        onnx.save(case.model, folder / "model.onnx")
        inputs, outputs = case.data_sets[0]
        if case.name == MISCOUNTS:
            outputs = onnxruntime.InferenceSession(folder / "model.onnx").run(
                None, {"x": inputs[0]}
            )
        write_tensors(folder, "input", list(inputs))
        write_tensors(folder, "output", list(outputs))
