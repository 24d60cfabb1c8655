#!/usr/bin/env bash
# Walks a model through itc-opt, and changes one layer's precision by hand on the way.
# It needs ITC's programs on the path, and writes into the current folder.
set -euo pipefail
examples=$(dirname "${BASH_SOURCE[0]}")

PYTHONPATH=$examples python3 -c "import numpy, shapes; numpy.save('images', shapes.draw(128, 1)[0])"
itc-translate --import "$examples/shapes.onnx" -o shapes.mlir

# The analyses only annotate each weight, and the allocator only plans.
itc-opt shapes.mlir -o planned.mlir --convert-hir-to-mir --mir-entropy \
  --mir-sensitivity=calibration=images.npy --mir-redundancy=calibration=images.npy \
  --mir-density --mir-adaptive-precision=ratio=8
grep 'mir.weight' planned.mlir

# So any editor can overrule the plan. This keeps the first convolution in float16.
sed -i -E '/mir.weight @[^ ]*conv1/ {
  s/ bits = [0-9]+/ bits = 16/
  s/reason = "[^"]*"/reason = "edited by hand"/
}' planned.mlir

itc-opt planned.mlir -o quantized.mlir --mir-quantize=calibration=images.npy
itc-translate --emit-artifact quantized.mlir -o shapes.itc
itc inspect shapes.itc
