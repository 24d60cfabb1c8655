"""Turns each `.onnxtxt` file in a folder, in ONNX's text syntax, into an `.onnx` file."""

import sys
from pathlib import Path

import onnx

# A file with no header of its own gets this one.
DEFAULT_HEADER = '<ir_version: 10, opset_import: ["" : 21]>\n'

for source in Path(sys.argv[1]).rglob("*.onnxtxt"):
    text = source.read_text()
    model = onnx.parser.parse_model(text if text.startswith("<") else DEFAULT_HEADER + text)
    source.with_suffix(".onnx").write_bytes(model.SerializeToString())
