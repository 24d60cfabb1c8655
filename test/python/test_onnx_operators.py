"""Operators and sizes that ONNX's node tests lack, against ONNX Runtime."""

import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from driving import BIN

ITC = BIN / "itc"
random = np.random.default_rng(0)


def normal(*shape):
    return random.standard_normal(shape, np.float32)


def integers(dtype, low, high, *shape):
    return random.integers(low, high, shape, dtype)


def scales(*shape):
    return random.uniform(0.01, 0.03, shape).astype(np.float32)


def octets(*shape):
    return integers(np.uint8, 0, 256, *shape)


def signed(*shape):
    # Wider weights would saturate ONNX Runtime's AVX2 kernels.
    return integers(np.int8, -63, 64, *shape)


def case(node, inputs, opset=21, tolerance=1e-4, **weights):
    """One node in ONNX's text syntax, where `ms.` stands for Microsoft's domain."""
    name = node.split("= ", 1)[1].split("(")[0].split("<")[0]
    node = node.replace("ms.", "com.microsoft.")
    return pytest.param(node, inputs, weights, opset, tolerance, id=name)


X = {"x": normal(2, 5, 16)}
PAIR = {**X, "s": normal(2, 5, 16)}
IMAGE = {"x": normal(1, 2, 10, 7)}
QKV = {"q": normal(2, 5, 16), "k": normal(2, 7, 16), "v": normal(2, 7, 8)}
MASK = np.int32([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
NORM = {"g": normal(16), "b": normal(16)}
PROJECTION = {"w": normal(16, 48) / 4, "b": normal(48)}
BYTES = {"s": scales(), "z": np.uint8(120), "t": np.float32(0.047), "u": np.uint8(101)}
PACKED = "y = ms.MatMulNBits<K=40, N=24, block_size=16, bits="
ROWS = {"x": normal(3, 40)}

CASES = [
    case("y = ms.Gelu(x)", X),
    case("y = ms.QuickGelu(x)", X),
    case("y = ms.BiasGelu(x, b)", X, b=normal(16)),
    case("y = ms.FastGelu(x, b)", X, b=normal(16)),
    case("y = ms.FusedMatMul<alpha=0.5, transB=1>(x, s)", PAIR),
    case("y = LayerNormalization(x, g, b)", X, opset=12, **NORM),
    case("y = SimplifiedLayerNormalization(x, g)", X, opset=12, g=normal(16)),
    case('y, "", "", t = ms.SkipLayerNormalization(x, s, g, b, c)', PAIR, c=normal(16), **NORM),
    case("y = ms.SkipSimplifiedLayerNormalization(x, s, g, b)", PAIR, **NORM),
    case(
        "y, n, t = ms.EmbedLayerNormalization(i, j, w, p, s, g, b, m)",
        {"i": integers(np.int32, 0, 30, 2, 5), "j": 1 - MASK, "m": MASK},
        w=normal(30, 16),
        p=normal(8, 16),
        s=normal(2, 16),
        **NORM,
    ),
    *(
        case("y = ms.Attention<num_heads=2>(x, w, b, m)", {**X, "m": mask}, **PROJECTION)
        for mask in (MASK, np.int32([5, 3]), np.int32([5, 3, 2, 0]), np.stack([MASK] * 5, 1))
    ),
    case(
        'y = ms.Attention<num_heads=2, scale=0.3, qkv_hidden_sizes=[12,12,24]>(x, w, b, "", "", a)',
        {**X, "a": normal(1, 2, 5, 5)},
        **PROJECTION,
    ),
    case(
        'y, c = ms.Attention<num_heads=2, unidirectional=1>(x, w, b, "", p)',
        {**X, "p": normal(2, 2, 2, 3, 8)},
        **PROJECTION,
    ),
    case(
        "y = ms.MultiHeadAttention<num_heads=2>(q, k, v, b, m, a)",
        {**QKV, "m": np.int32([7, 4]), "a": normal(2, 2, 5, 7)},
        b=normal(40),
    ),
    case(
        'y, c, d = ms.MultiHeadAttention<num_heads=2, unidirectional=1>(x, s, x, "", "", "", k, v)',
        {**PAIR, "k": normal(2, 2, 3, 8), "v": normal(2, 2, 3, 8)},
    ),
    case(
        "y = ms.QAttention<num_heads=2>(x, w, b, s, t, m, z)",
        {"x": octets(2, 5, 16), "m": MASK},
        w=signed(16, 48),
        b=normal(48),
        s=scales(),
        t=scales(48) / 4,
        z=np.uint8(120),
    ),
    case(
        "y, n = ms.QEmbedLayerNormalization(i, j, w, p, e, g, b, m, s, t, s, t, s, z, u, u, z, u)",
        {"i": integers(np.int32, 0, 30, 2, 5), "j": 1 - MASK, "m": MASK},
        w=octets(30, 16),
        p=octets(8, 16),
        e=octets(2, 16),
        g=octets(16),
        b=octets(16),
        **BYTES,
    ),
    case(PACKED + "4>(x, w, s)", ROWS, w=octets(24, 3, 8), s=scales(72)),
    case(PACKED + "4>(x, w, s, z)", ROWS, w=octets(24, 3, 8), s=scales(72), z=octets(48)),
    case(PACKED + "2>(x, w, s, z)", ROWS, w=octets(24, 3, 4), s=scales(72), z=octets(24)),
    case(PACKED + '8>(x, w, s, "", "", b)', ROWS, w=octets(24, 3, 16), s=scales(72), b=normal(24)),
    case("y = ms.DynamicQuantizeMatMul(x, w, s)", X, w=signed(16, 4), s=scales(4)),
    case(
        "y = ms.MatMulIntegerToFloat(x, w, s, t, z)",
        {"x": octets(3, 16)},
        w=signed(16, 4),
        s=scales(),
        t=scales(4),
        z=np.uint8(120),
    ),
    case(
        "y = ms.QGemm<transB=1>(x, s, z, w, ws, wz, c, t, u)",
        {"x": octets(3, 16)},
        w=signed(4, 16),
        ws=scales(4) / 4,
        wz=np.zeros(4, np.int8),
        c=integers(np.int32, -999, 999, 4),
        **BYTES,
    ),
    case(
        "y = QLinearConv<pads=[1,1,1,1]>(x, s, z, w, ws, wz, t, u, c)",
        {"x": octets(1, 2, 4, 4)},
        w=signed(4, 2, 3, 3),
        ws=scales(4) / 4,
        wz=np.zeros(4, np.int8),
        c=integers(np.int32, -999, 999, 4),
        **BYTES,
    ),
    *(
        case(f"y = ms.QLinear{rest}", {"x": octets(1, 2, 3, 3), "v": octets(1, 2, 3, 3)}, **BYTES)
        for rest in (
            "Add(x, s, z, v, t, u, t, z)",
            "Mul(x, s, z, v, t, u, t, z)",
            "Sigmoid(x, s, z, t, u)",
            "LeakyRelu<alpha=0.1>(x, s, z, t, u)",
            "GlobalAveragePool(x, s, z, t, u)",
            "Concat<axis=1>(t, u, x, s, z, v, t, z)",
        )
    ),
    case("y = MatMul(a, b)", {"a": np.int64([[2**40, 3]]), "b": np.int64([[3, 1], [1, -2]])}),
    case("y = Pow(a, b)", {"a": np.int64([3, -7, 10, 2, 0]), "b": np.int64([30, 9, 15, 0, 3])}),
    case("y = Det(x)", {"x": normal(3, 6, 6)}),
    case("y = STFT(x, s, w)", {"x": normal(1, 900, 1)}, s=np.int64(100), w=normal(256)),
    *(
        case(f"y = {name}(x)", {"x": normal(99) * np.float32([1e-6, 1, 1e5] * 33)}, tolerance=1e-6)
        for name in ("Sin", "Cos", "Atan", "Asinh")
    ),
    case("y, i = MaxPool<kernel_shape=[3,2], strides=[2,2], pads=[1,0,1,1]>(x)", IMAGE),
    case("y = Resize(x, s)", IMAGE, opset=10, s=np.float32([1, 1, 0.7, 2.5])),
    case('y = Upsample<mode="linear", scales=[1.0,1.0,2.0,1.5]>(x)', IMAGE, opset=7),
    case(
        'y = ConvTranspose<auto_pad="SAME_LOWER", strides=[2,3], group=2>(x, w)',
        IMAGE,
        w=normal(2, 3, 3, 4),
    ),
    *(
        case(
            f'y = GridSample<mode="{mode}", padding_mode="{padding}", align_corners={align}>(x, g)',
            {**IMAGE, "g": normal(1, 5, 5, 2) * 2},
        )
        for mode in ("linear", "cubic")
        for padding, align in (("zeros", 0), ("reflection", 0), ("reflection", 1), ("border", 1))
    ),
]


def build(node, inputs, weights, opset):
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]>'
    model = onnx.parser.parse_model(f"{header} g () => () {{ {node} }}")
    for name, array in inputs.items():
        element = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, element, array.shape))
    for name, array in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    for name in filter(None, model.graph.node[0].output):
        model.graph.output.add().name = name
    return model


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def itc(command):
    return subprocess.run([ITC, *command.split()], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("node", "inputs", "weights", "opset", "tolerance"), CASES)
def test_matches_onnx_runtime(node, inputs, weights, opset, tolerance):
    onnx.save(build(node, inputs, weights, opset), "model.onnx")
    np.savez("in.npz", **inputs)
    compiled = itc("compile model.onnx -o model.itc --bits 32 --target host")
    assert compiled.returncode == 0, compiled.stderr
    assert itc("run model.itc --input in.npz --output out.npz").returncode == 0

    session = onnxruntime.InferenceSession("model.onnx")
    for name, found in np.load("out.npz").items():
        (expected,) = session.run([name], inputs)
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, expected, tolerance, tolerance, err_msg=name)
        else:
            np.testing.assert_array_equal(found, expected, err_msg=name)


@pytest.mark.parametrize("length", [67, 400, 9000])
def test_long_fourier_transforms(length):
    """The reference is NumPy: ONNX Runtime loses digits unless the length is a power of 2."""
    x = normal(2, length, 2)
    onnx.save(build("y = DFT(x)", {"x": x}, {}, 21), "model.onnx")
    np.save("in.npy", x)
    assert itc("compile model.onnx -o model.itc --bits 8 --target host").returncode == 0
    assert itc("run model.itc --input in.npy --output out.npz").returncode == 0
    found = np.load("out.npz")["y"] @ [1, 1j]
    np.testing.assert_allclose(found, np.fft.fft(x @ [1, 1j]), atol=1e-5 * length**0.5)


def test_data_in_the_layout_of_onnx_tests():
    weight, samples = normal(4, 3), normal(8, 2, 4)
    onnx.save(build("y = MatMul(x, w)", {"x": samples[0]}, {"w": weight}, 21), "model.onnx")
    for index, sample in enumerate(samples):
        folder = Path(f"data/test_data_set_{index}")
        folder.mkdir(parents=True)
        onnx.save_tensor(onnx.numpy_helper.from_array(sample), folder / "input_0.pb")

    assert itc("compile model.onnx -o model.itc --calibration data --bits 32").returncode == 0
    assert itc("run model.itc --input data --output out").returncode == 0
    assert itc("run model.itc --input data/test_data_set_5 --output one.npz").returncode == 0
    for output in "out/test_data_set_5.npz", "one.npz":
        np.testing.assert_allclose(np.load(output)["y"], samples[5] @ weight, atol=1e-5)

    Path("data/test_data_set_2/input_1.pb").touch()
    message = itc("run model.itc --input data --output again").stderr
    assert "test_data_set_2: expected an input_K.pb for each of 1 inputs, but found 2" in message
