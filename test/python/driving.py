"""Makes models and data, and calls the commands as a user would."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

import itc

BIN = Path(os.environ["ITC_BIN_DIR"]).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def shell(*arguments, **options):
    """What any program prints. It must succeed."""
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def command(program, *arguments, status=0):
    done = subprocess.run([BIN / program, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def write_model(text, path="model.onnx", **weights):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> main {text}')
    for name, value in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    onnx.save(model, path)
    return path


def write_data(path="data.npz", **arrays):
    np.savez(path, **arrays)
    return path


def compile_model(model, *flags, output="model.itc"):
    return json.loads(command("itc", "compile", model, "-o", output, "--json", *flags).stdout)


def validate(model, other, *flags, status=0):
    return json.loads(
        command("itc", "validate", model, other, "--json", *flags, status=status).stdout
    )


def bench(*arguments):
    return json.loads(command("itc", "bench", *arguments, "--json").stdout)["results"]


def relative_error(model, artifact="model.itc", **feed):
    """Of the first output, against ONNX Runtime."""
    expected = onnxruntime.InferenceSession(model).run(None, feed)[0]
    found = next(iter(itc.load(artifact).run(feed).values()))
    assert found.shape == expected.shape
    return np.linalg.norm(found - expected) / (np.linalg.norm(expected) or 1)
