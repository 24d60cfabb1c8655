"""Past a stated limit comes a quick, clear refusal, and no failure loses a file."""

import io
import resource
import signal
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

import itc
from driving import BIN, compile_model, relative_error, write_data, write_model

FIXTURES = Path(__file__).parents[1] / "Inputs" / "torch"
PRODUCT = "(float[B,300] x) => (float[B,300] y) { y = MatMul(x, W) }"


def capped(*arguments, file_size=None, survives=True):
    """Run `itc` with 2 GB of memory, and 20 seconds of a processor."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if file_size:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN if survives else signal.SIG_DFL)

    command = [BIN / "itc", *map(str, arguments), "--threads", "2"]
    return subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)


def refusal(*arguments):
    done = capped(*arguments)
    assert done.returncode == 2, done.stderr
    return done.stderr


def compile_refusal(model, *flags):
    return refusal("compile", model, "-o", "model.itc", *flags)


def test_rank():
    for rank in 32, 33:
        shape = ",".join("1" * rank)
        write_model(f"(float[{shape}] x) => (float[{shape}] y) {{ y = Neg(x) }}", f"{rank}.onnx")
    assert capped("compile", "32.onnx", "-o", "model.itc").returncode == 0
    assert "at most 32 axes, but found 33" in compile_refusal("33.onnx")


def test_nodes_that_functions_multiply():
    model = onnx.load(write_model("(float[2] x) => (float[2] y) { y = local.f0(x) }"))
    model.opset_import.add(domain="local", version=1)
    for level in range(4):
        op = {"op_type": f"f{level + 1}", "domain": "local"} if level < 3 else {"op_type": "Neg"}
        nodes = [helper.make_node(inputs=[f"v{n}"], outputs=[f"v{n + 1}"], **op) for n in range(99)]
        function = helper.make_function("local", f"f{level}", ["v0"], ["v99"], nodes, [])
        model.functions.append(function)
    onnx.save(model, "model.onnx")
    assert "at most 1000000 nodes" in compile_refusal("model.onnx")


def test_nesting():
    with (
        zipfile.ZipFile(FIXTURES / "weights.pt2") as source,
        zipfile.ZipFile("deep.pt2", "w") as deep,
    ):
        for name in source.namelist():
            is_config = name.endswith("weights_config.json")
            nested = '{"config": {"w": ' + "[" * 10**6 + "]" * 10**6 + "}}"
            deep.writestr(name, nested if is_config else source.read(name))
    assert "nested at most 256 deep" in compile_refusal("deep.pt2")


def test_subgraphs():
    def nested(depth):
        if depth == 0:
            return "y0 = Neg(x)"
        return f"""y{depth} = If(c) <else_branch = e () => (z{depth}) {{ z{depth} = Abs(x) }},
            then_branch = t () => (y{depth - 1}) {{ {nested(depth - 1)} }}>"""

    for depth in 30, 31:
        text = f"(float[2] x, bool c) => (float[2] y{depth}) {{ {nested(depth)} }}"
        write_model(text, f"{depth}.onnx")
    model = itc.compile("30.onnx", bits=32, target="host")
    assert model.run({"x": [1.0, 2.0], "c": True})["y30"].tolist() == [-1, -2]
    assert "nested at most 30 deep" in compile_refusal("31.onnx")


def test_a_graph_of_thousands_of_kernels_is_right(normal):
    nodes = "".join(f"s{n} = Softmax(x{n}) x{n + 1} = CumSum(s{n}, Axis) " for n in range(700))
    model = write_model(f"(float[B,5] x0) => (float[B,5] x700) {{ {nodes} }}", Axis=0)
    compile_model(model, "--bits", 32, "--target", "host")
    assert relative_error(model, x0=normal(3, 5)) < 1e-5


def test_formulas_that_double():
    nodes = "".join(
        f"a{n} = Slice(x{n}, One, Ten) b{n} = Slice(x{n}, One, End, Zero, Three) "
        f"x{n + 1} = Concat<axis=0>(a{n}, b{n}) "
        for n in range(60)
    )
    bounds = {"Zero": [0], "One": [1], "Three": [3], "Ten": [10], "End": [2**63 - 1]}
    model = write_model(f"(float[N] x0) => (float[M] x60) {{ {nodes} }}", **bounds)
    assert "the formula for a size" in compile_refusal(model)


def test_tensor_bytes():
    model = write_model("(float[200000,200000] x) => (float[1,1] y) { y = ReduceSum(x) }")
    assert "over the limit of 64 GiB" in compile_refusal(model, "--ratio", 2)


@pytest.mark.parametrize(("stated", "message"), [(17 << 30, "limit of 16 GiB"), (200, "damaged")])
def test_unpacked_size(normal, stated, message):
    """The entry unpacks to 80 MB, whatever the archive states."""
    np.save(content := io.BytesIO(), np.zeros((2**16, 300), np.float32))
    with zipfile.ZipFile("data.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("x.npy", content.getvalue())
        archive.filelist[0].file_size = stated
    model = write_model(PRODUCT, W=normal(300, 300))
    assert message in compile_refusal(model, "--calibration", "data.npz")


@pytest.mark.parametrize("rows", [2**17, 2**22, 2**32])
def test_sizes_cannot_wrap_around(rows):
    text = """(float[N,K] x) => (float[1,1,1] y) {
        t = Transpose(x) square = MatMul(x, t) deep = Unsqueeze(square, Last)
        cube = Add(deep, square) sums = CumSum(cube, Axis) y = ReduceSum(sums) }"""
    model = itc.compile(write_model(text, Last=[2], Axis=0), bits=32, target="host")
    with pytest.raises(itc.Error, match="the inputs are too large"):
        model.run({"x": np.empty((rows, 0), np.float32)})
    assert model.run({"x": np.ones((1, 3), np.float32)})["y"].item() == 6


def test_a_long_sequence_is_told_of_the_position_table(normal):
    text = """(float[S,4] x) => (float[S,4] y) {
        n = Shape<end=1>(x) p = Slice(Positions, Zero, n) y = Add(x, p) }"""
    model = itc.compile(write_model(text, Positions=normal(16, 4), Zero=[0]), bits=32)
    with pytest.raises(itc.Error, match="S is 17, but can be at most 16"):
        model.run({"x": normal(17, 4)})


def test_out_of_memory_is_a_status():
    text = """(float[N,1] x) => (float[1,1] y) {
        t = Transpose(x) square = MatMul(x, t) sums = CumSum(square, Axis) y = ReduceSum(sums) }"""
    compile_model(write_model(text, Axis=0), "--bits", 32, "--target", "host")
    data = write_data(x=np.ones((30000, 1), np.float32))
    assert "out of memory" in refusal("run", "model.itc", "--input", data, "-o", "out.npz")
    script = """if True:
        import itc, numpy, resource
        model = itc.load("model.itc", threads=2)
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        try: model.run(numpy.load("data.npz"))
        except MemoryError: print(model.run({"x": [[2.0]]})["y"].item())"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"4.0\n"


@pytest.mark.parametrize("survives", [True, False], ids=["full disk", "killed in mid-write"])
@pytest.mark.parametrize("name", ["compile", "run"])
def test_a_write_that_stops_leaves_the_old_file(normal, name, survives):
    compile_model(write_model(PRODUCT, W=normal(300, 300)), "--bits", 32, "--target", "host")
    arguments = {
        "compile": ("model.onnx", "--bits", 32, "--target", "host"),
        "run": ("model.itc", "--input", write_data(x=normal(300, 300))),
    }[name]
    Path("out").mkdir()
    Path("out/old").write_text("precious")
    done = capped(name, *arguments, "-o", "out/old", file_size=200_000, survives=survives)
    assert Path("out/old").read_text() == "precious"
    if survives:
        assert done.returncode == 2
        assert "File too large" in done.stderr
        assert [path.name for path in Path("out").iterdir()] == ["old"]
    else:
        assert done.returncode == -signal.SIGXFSZ


@pytest.mark.parametrize("output", ["model.onnx", "link", "weights", "data/0.npz"])
def test_an_input_is_never_the_output(normal, output):
    model = onnx.load(write_model(PRODUCT, W=normal(300, 300)))
    onnx.save(model, "model.onnx", save_as_external_data=True, location="weights")
    Path("link").symlink_to("model.onnx")
    Path("data").mkdir()
    write_data("data/0.npz", x=normal(8, 300))
    before = Path(output).read_bytes()
    assert "also an input" in refusal(
        "compile", "model.onnx", "--calibration", "data", "-o", output
    )
    assert Path(output).read_bytes() == before


def test_a_newer_format_is_refused_by_its_number():
    content = (FIXTURES.parent / "stored/format-1.itc").read_bytes()
    with pytest.raises(itc.Error, match=r"format version 7, .* a newer ITC"):
        itc.load(content[:8] + struct.pack("<I", 7) + content[12:])
