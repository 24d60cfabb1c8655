"""Branches, loops and recurrent layers, against ONNX Runtime."""

import json
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest

import itc
from driving import BIN

ITC = BIN / "itc"
random = np.random.default_rng(0)


def normal(*shape):
    return random.standard_normal(shape, np.float32)


def compile_graph(text, flags="--bits 32", **weights):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> g {text}')
    for name, array in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    onnx.save(model, "model.onnx")
    command = f"compile model.onnx -o model.itc --target host --json {flags}"
    return subprocess.run([ITC, *command.split()], capture_output=True, text=True, check=False)


def expect_match(compiled, *samples, tolerance=1e-5):
    assert compiled.returncode == 0, compiled.stderr
    model, session = itc.load("model.itc"), onnxruntime.InferenceSession("model.onnx")
    for sample in samples:
        feeds = {name: np.asarray(value) for name, value in sample.items()}
        results = model.run(feeds).items()
        for (name, found), expected in zip(results, session.run(None, feeds), strict=True):
            assert found.shape == expected.shape, name
            assert np.linalg.norm(found - expected) <= tolerance * np.linalg.norm(expected), name


@pytest.mark.parametrize(
    ("cell", "attributes"),
    [
        ("LSTM", ""),
        ("LSTM", ", input_forget=1"),
        ("LSTM", ", clip=0.7"),
        ("LSTM", ', activations=["Sigmoid", "Relu", "Tanh", "Tanh", "Tanh", "Sigmoid"]'),
        ("GRU", ""),
        ("GRU", ", linear_before_reset=1"),
        ("GRU", ", clip=0.7"),
        (
            "GRU",
            ', activations=["HardSigmoid", "Tanh", "HardSigmoid", "Tanh"]'
            ", activation_alpha=[0.2, 0.2], activation_beta=[0.5, 0.5]",
        ),
        ("RNN", ', activations=["Relu", "Tanh"]'),
    ],
)
def test_recurrent_layers(cell, attributes):
    rows = 6 * {"LSTM": 4, "GRU": 3, "RNN": 1}[cell]
    weights = {"w": normal(2, rows, 5), "r": normal(2, rows, 6) / 2, "b": normal(2, 2 * rows)}
    if cell == "LSTM":
        weights["p"] = normal(2, 18)
    text = f"""(float[t, n, 5] x, int32[n] l, float[2, n, 6] h) => (float[] y, float[] last) {{
        y, last = {cell}<hidden_size=6, direction="bidirectional"{attributes}>
            (x, w, r, b, l, h{", h, p" if cell == "LSTM" else ""}) }}"""
    sample = {"x": normal(7, 3, 5), "l": np.int32([7, 1, 4]), "h": normal(2, 3, 6)}
    expect_match(compile_graph(text, **weights), sample)


def test_both_weights_of_an_lstm_are_quantized():
    np.save("data.npy", normal(32, 20, 1, 24))
    text = "(float[20, 1, 24] x) => (float[] y) { y = LSTM<hidden_size=32>(x, w, r) }"
    weights = {"w": normal(1, 128, 24) / 4, "r": normal(1, 128, 32) / 8}
    compiled = compile_graph(text, "--calibration data.npy", **weights)
    expect_match(compiled, {"x": normal(20, 1, 24)}, tolerance=0.03)
    layers = json.loads(compiled.stdout)["layers"]
    assert [layer["name"] for layer in layers] == ["y.input", "y.state"]
    assert all(layer["bits"] <= 8 and layer["activation_bits"] == 8 for layer in layers)


def test_a_branch_that_no_sample_reaches_keeps_its_precision():
    np.savez("data.npz", c=np.ones(64, bool), x=normal(64, 4, 32))
    text = """(bool c, float[4, 32] x) => (float[] y) {
        y = If<then_branch=a () => (float[] seen) { seen = MatMul(x, v) },
               else_branch=b () => (float[] unseen) { unseen = MatMul(x, w) }>(c) }"""
    compiled = compile_graph(text, "--calibration data.npz", v=normal(32, 32), w=normal(32, 32))
    expect_match(compiled, *({"c": c, "x": normal(4, 32)} for c in (True, False)), tolerance=0.03)
    layers = {layer["name"]: layer for layer in json.loads(compiled.stdout)["layers"]}
    assert (layers["unseen"]["bits"], layers["unseen"]["activation_bits"]) == (8, 32)


def test_a_layer_after_a_run_time_size_is_calibrated():
    np.save("data.npy", normal(32, 16, 8))
    text = """(float[16, 8] x) => (float[] y) <int64 first = {0}, float zero = {0}> {
        column = Gather<axis=1>(x, first)
        keep = Greater(column, zero)
        rows = Compress<axis=0>(x, keep)
        y = MatMul(rows, w) }"""
    compiled = compile_graph(text, "--calibration data.npy", w=normal(8, 64))
    expect_match(compiled, {"x": normal(16, 8)}, tolerance=0.03)


def test_a_conditional_squeeze_becomes_a_requirement():
    text = """(float[2, n] x) => (float[] y) <int64[1] one = {1}> {
        width = Shape<start=1>(x)
        narrow = Equal(width, one)
        y = If<then_branch=a () => (float[] p) { p = Squeeze(x, one) },
               else_branch=b () => (float[] q) { q = Identity(x) }>(narrow) }"""
    expect_match(compile_graph(text), {"x": normal(2, 1)})
    with pytest.raises(itc.Error, match="n is 3, but must be 1"):
        itc.load("model.itc").run({"x": normal(2, 3)})


DOUBLING = """Loop<body=b (int64 i, bool c, float v) => (bool more, float next{row}) {{
    next = Add(v, v) more = Less(next, bound) {copy} }}>(most, yes, x)"""
CARRIES = DOUBLING.format(row="", copy="")
STACKS = DOUBLING.format(row=", int64 row", copy="row = Identity(i)")
BOUNDS = {"yes": True, "bound": np.float32(100)}


def test_a_loop_ends_on_its_count_or_its_condition():
    text = f"(int64 most, float x) => (float y) {{ y = {CARRIES} }}"
    samples = ({"most": most, "x": np.float32(1)} for most in (0, 3, 2**63 - 1))
    expect_match(compile_graph(text, **BOUNDS), *samples)


def test_a_stack_has_a_row_for_each_step_that_ran():
    text = f"(float x) => (float y, int64[k] steps) {{ y, steps = {STACKS} }}"
    samples = ({"x": np.float32(x)} for x in (0.001, 20))
    expect_match(compile_graph(text, most=9, **BOUNDS), *samples)


def test_a_stack_needs_a_limit():
    text = f"(int64 most, float x) => (float y, int64[k] steps) {{ y, steps = {STACKS} }}"
    compiled = compile_graph(text, **BOUNDS)
    assert compiled.returncode == 2
    assert "needs a number of steps that is known at compile time" in compiled.stderr


def test_a_growing_loop_is_written_out():
    text = """(float[2] x) => (float[k] y) {
        y = Loop<body=b (int64 i, bool c, float[m] v) => (bool same, float[l] next) {
            same = Identity(c) next = Concat<axis=0>(v, x) }>(most, yes, x) }"""
    expect_match(compile_graph(text, most=3, yes=True), {"x": normal(2)})


def test_scan_takes_axes_and_directions():
    text = """(float[3] s, float[3, t] x) => (float[3] last, float[3, t] y) {
        last, y = Scan<num_scan_inputs=1, scan_input_axes=[1], scan_input_directions=[1],
                       scan_output_axes=[-1], scan_output_directions=[1],
                       body=b (float[3] v, float[3] row) => (float[3] next, float[3] out) {
            next = Sub(row, v) out = Neg(next) }>(s, x) }"""
    expect_match(compile_graph(text), {"s": normal(3), "x": normal(3, 6)})


def test_suppression_of_many_boxes():
    text = """(float[2, n, 4] boxes, float[2, 3, n] scores) => (int64[k, 3] y) {
        y = NonMaxSuppression(boxes, scores, most, overlap, least) }"""
    limits = {"most": [40], "overlap": np.float32([0.2]), "least": np.float32([0.5])}
    samples = ({"boxes": normal(2, n, 4), "scores": normal(2, 3, n)} for n in (9, 700))
    expect_match(compile_graph(text, **limits), *samples, tolerance=0)
