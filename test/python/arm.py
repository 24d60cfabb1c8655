"""One artifact gives the same results on Arm, under qemu-user, as on this processor.

`./dev test-arm` builds the runtime for Arm, and runs this file.
"""

import subprocess

import numpy as np
import pytest

import itc
from driving import BIN, compile_model, write_data, write_model


def run_on_arm(x, processor="max"):
    program = ["qemu-aarch64", "-cpu", processor, BIN.parent / "arm64/bin/itc-pipe"]
    arguments = ["model.itc", *map(str, x.shape)]
    return subprocess.run(program + arguments, input=x.tobytes(), capture_output=True)


@pytest.fixture
def cnn(normal):
    text = """(float[B,3,H,W] x) => (float[B,10] y) {
        a = Conv<pads=[1,1,1,1]>(x, A) r = Relu(a) p = MaxPool<kernel_shape=[2,2]>(r)
        d = Conv<pads=[1,1,1,1], group=33>(p, D) c = Conv<pads=[1,1,1,1]>(d, C) s = Add(c, p)
        g = GlobalAveragePool(s) f = Flatten(g) y = MatMul(f, F) }"""
    filters = {"A": normal(33, 3, 3, 3), "D": normal(33, 1, 3, 3), "C": normal(33, 33, 3, 3) / 50}
    return write_model(text, F=normal(33, 10), **filters), normal(32, 3, 21, 23)


@pytest.fixture
def encoder(normal):
    text = """(int64[B,S] x) => (float[B,S,45] y) {
        e = Gather(E, x) n = LayerNormalization(e, G) q = MatMul(n, Q)
        k = Transpose<perm=[0,2,1]>(n)
        s = MatMul(q, k) p = Softmax(s) m = MatMul(p, n) t = Tanh(m) y = MatMul(t, F) }"""
    weights = {"E": normal(100, 37), "G": normal(37), "Q": normal(37, 37) / 37, "F": normal(37, 45)}
    return write_model(text, **weights), np.int64(np.abs(normal(32, 13)) * 1000) % 100


@pytest.fixture
def recurrent(normal):
    text = "(float[T,1,19] x) => (float[T,1,1,35] y) { y = LSTM<hidden_size=35>(x, W, R) }"
    return write_model(text, W=normal(1, 140, 19) / 4, R=normal(1, 140, 35) / 6), normal(40, 1, 19)


@pytest.mark.parametrize("case", ["cnn", "encoder", "recurrent"])
@pytest.mark.parametrize("bits, bound", [(32, 1e-5), (16, 1e-5), (8, 2e-3), (4, 2e-3)])
def test_arm_agrees_with_this_processor(request, case, bits, bound):
    model, x = request.getfixturevalue(case)
    targets = ("--target", "arm64", "--target", "host")
    compile_model(model, "--calibration", write_data(x=x), "--bits", bits, *targets)
    done = run_on_arm(x)
    assert done.returncode == 0, done.stderr
    expected = itc.load("model.itc").run({"x": x})["y"].ravel()
    difference = np.frombuffer(done.stdout, np.float32) - expected
    assert np.linalg.norm(difference) <= bound * np.linalg.norm(expected)


def test_a_processor_without_dot_products_is_told_so(cnn):
    model, x = cnn
    compile_model(model, "--bits", 8, "--target", "arm64")
    done = run_on_arm(x, "cortex-a53")
    assert done.returncode == 2
    assert b"needs dotprod" in done.stderr


def test_an_x86_processor_without_avx2_is_told_so(cnn):
    compile_model(cnn[0], "--bits", 8)
    command = ["qemu-x86_64", "-cpu", "Nehalem", BIN / "itc-pipe", "model.itc"]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 2
    assert b"its code for avx2 needs avx2, fma" in done.stderr
