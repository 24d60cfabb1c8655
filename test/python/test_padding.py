"""Skipping padding changes no result, whatever the mask."""

import numpy as np
import pytest

import itc
from driving import bench, compile_model, relative_error, write_data, write_model

LAYER = """
    q{n} = MatMul(x{n}, Q) k{n} = MatMul(x{n}, K)
    qs{n} = Reshape(q{n}, split) ks{n} = Reshape(k{n}, split) vs{n} = Reshape(x{n}, split)
    qh{n} = Transpose<perm=[0,2,1,3]>(qs{n}) kh{n} = Transpose<perm=[0,2,3,1]>(ks{n})
    vh{n} = Transpose<perm=[0,2,1,3]>(vs{n})
    scores{n} = MatMul(qh{n}, kh{n}) masked{n} = Add(scores{n}, bias) p{n} = Softmax(masked{n})
    mixed{n} = MatMul(p{n}, vh{n}) back{n} = Transpose<perm=[0,2,1,3]>(mixed{n})
    joined{n} = Reshape(back{n}, join) o{n} = MatMul(joined{n}, O) x{m} = Add(o{n}, x{n})"""

EXITS = {
    "first": "y = Gather<axis=1>(x2, zero)",
    "sum": "u = Unsqueeze(mask, two) kept = Mul(x2, u) y = ReduceSum<keepdims=0>(kept, axis)",
}

MASKS = {
    "right": [[1, 1, 1, 1, 1, 1, 1], [1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 0, 0, 0]],
    "left": [[0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 0, 0, 1], [1, 1, 1, 1, 1, 1, 1]],
    "holes": [[1, 0, 1, 0, 1, 0, 0], [0, 1, 0, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0, 1]],
    "empty row": [[1, 1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0, 0]],
}


def write_encoder(normal, exit, batch="B"):
    text = f"""(float[{batch},S,32] x0, float[{batch},S] mask) => (float[{batch},32] y) {{
        wide = Unsqueeze(mask, axes) hidden = Sub(one, wide) bias = Mul(hidden, lowest)
        {LAYER.format(n=0, m=1)} {LAYER.format(n=1, m=2)} {EXITS[exit]} }}"""
    constants = {"split": [0, 0, 2, 16], "join": [0, 0, 32], "axes": [1, 2]}
    constants |= {"zero": 0} if exit == "first" else {"axis": [1], "two": [2]}
    return write_model(
        text,
        one=np.float32(1),
        lowest=np.finfo(np.float32).min,
        **{name: np.int64(value) for name, value in constants.items()},
        **{name: normal(32, 32) / 10 for name in "QKO"},
    )


@pytest.mark.parametrize("exit", EXITS)
@pytest.mark.parametrize("batch, rows", [("B", slice(None)), (1, slice(1, 2))])
def test_any_mask_gives_the_float_result(normal, exit, batch, rows):
    model = write_encoder(normal, exit, batch)
    compile_model(model, "--bits", 32)
    for name, mask in MASKS.items():
        feed = {"x0": normal(3, 7, 32)[rows], "mask": np.float32(mask)[rows]}
        assert relative_error(model, **feed) < 1e-5, name


@pytest.mark.parametrize("exit", EXITS)
def test_padding_costs_no_multiplications(normal, exit):
    compile_model(write_encoder(normal, exit), "--bits", 32)

    def multiplications(length):
        mask = np.float32([[1] * 4 + [0] * (length - 4)] * 2)
        data = write_data(x0=normal(2, length, 32), mask=mask)
        kernels = bench("model.itc", "--input", data, "--profile")[0]["inputs"][0]["kernels"]
        return sum(k["gmac_per_s"] * k["ms"] for k in kernels if "matmul" in k["kernel"])

    assert multiplications(40) == pytest.approx(multiplications(4))


def test_a_quantized_row_is_the_same_alone_and_padded(normal):
    lengths = np.arange(64) % 12 + 1
    feed = {"x0": normal(64, 12, 32), "mask": np.float32(np.arange(12) < lengths[:, None])}
    compile_model(write_encoder(normal, "sum"), "--calibration", write_data(**feed), "--bits", 8)
    run = itc.load("model.itc").run
    together = run(feed)["y"]
    for row, length in enumerate(lengths[:12]):
        alone = run({name: array[row : row + 1, :length] for name, array in feed.items()})["y"]
        np.testing.assert_allclose(together[row], alone[0], rtol=1e-4, atol=1e-4)
