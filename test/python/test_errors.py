"""The error is the one that users mean, in `compile` and in `validate`."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import itc
from driving import command, compile_model, validate, write_data, write_model


def outputs_of(model, **feed):
    return onnxruntime.InferenceSession(model).run(None, feed)


def divergence(reference, other):
    p, q = (x - np.logaddexp.reduce(x, axis=-1, keepdims=True) for x in (reference, other))
    return (np.exp(p) * (p - q)).sum(-1).mean()


@pytest.fixture
def classifier(normal):
    text = "(float[B,32] x) => (float[B,5] logits) { logits = MatMul(x, W) }"
    return write_model(text, W=normal(32, 5) / 3)


def test_figures_agree_with_numpy(classifier, normal):
    x = normal(300, 32)
    compile_model(classifier, "--bits", 3)
    (want,) = outputs_of(classifier, x=x)
    got = itc.load("model.itc").run({"x": x})["logits"]
    np.save("labels.npy", labels := (want + normal(300, 5)).argmax(-1))
    flags = ("--data", write_data(x=x), "--labels", "labels.npy", "--metric", "kl")
    report = validate(classifier, "model.itc", *flags, "--max-error", 1)
    difference = np.abs(got - want)
    expected = {
        "relative": np.linalg.norm(difference) / np.linalg.norm(want),
        "kl": divergence(want, got),
        "max_abs": difference.max(),
        "mean_abs": difference.mean(),
        "max_rel": (difference / (np.abs(want) + 1e-8)).max(),
        "cosine": (got * want).sum() / np.linalg.norm(got) / np.linalg.norm(want),
        "agreement": (got.argmax(-1) == want.argmax(-1)).mean(),
    }
    figures = report["outputs"]["logits"]
    assert {key: figures[key] for key in expected} == pytest.approx(expected, rel=2e-3)
    assert figures["worst_samples"][0]["sample"] == np.argmax(list(map(divergence, want, got)))
    assert figures["lost"]["0"] == ((want.argmax(-1) == 0) & (got.argmax(-1) != 0)).sum()
    accuracy = report["accuracy"]
    assert accuracy["reference"] == pytest.approx((want.argmax(-1) == labels).mean())
    assert accuracy["other"] == pytest.approx((got.argmax(-1) == labels).mean())
    assert accuracy["interval"][0] < accuracy["difference"] < accuracy["interval"][1]


@pytest.mark.parametrize(
    "gate, loose, tight",
    [
        ("--max-error", 1, 1e-4),
        ("--max-abs", 10, 0.01),
        ("--max-rel", 1e9, 0.01),
        ("--min-cosine", 0.9, 0.9999),
        ("--min-agreement", 0.5, 1),
    ],
)
def test_each_gate_sets_the_status(classifier, gate, loose, tight):
    compile_model(classifier, "--bits", 3)
    assert validate(classifier, "model.itc", "--generated", gate, loose)["passed"]
    assert not validate(classifier, "model.itc", "--generated", gate, tight, status=1)["passed"]


def test_without_a_gate_the_recorded_limit_holds(classifier, normal):
    data = write_data(x=normal(400, 32))
    compile_model(classifier, "--calibration", data, "--metric", "relative", "--max-error", 0.2)
    figures = validate(classifier, "model.itc", "--data", data)["outputs"]["logits"]
    assert (figures["metric"], figures["limit"]) == ("relative", 0.2)
    assert "passed" in command("itc", "validate", classifier, "model.itc", "--data", data).stdout


def test_a_nan_that_the_reference_lacks_always_fails():
    text = "(float[4] x) => (float[4] y) {{ y = {}(x) }}"
    models = write_model(text.format("Abs")), write_model(text.format("Sqrt"), "other.onnx")
    report = validate(*models, "--generated", "--min-agreement", 0, status=1)
    assert "NaN" in report["failures"][0]
    assert report["outputs"]["y"]["max_abs"] is None


def test_a_small_part_behind_nested_concatenations_keeps_its_budget(normal):
    text = """(float[8,64] x) => (float[6,16] y) {
        a = MatMul(x, A) b = MatMul(x, B) c = MatMul(x, C)
        top = Concat<axis=1>(a, b) all = Concat<axis=0>(top, c) y = Transpose(all) }"""
    weights = {"A": 640 * normal(64, 4), "B": normal(64, 2), "C": 640 * normal(64, 6)}
    model = write_model(text, **weights)
    compile_model(model, "--calibration", write_data(x=normal(64, 8, 64)))
    x = normal(50, 8, 64)
    artifact = itc.load("model.itc")
    got = np.stack([artifact.run({"x": sample})["y"][4:, :8].T for sample in x])
    assert np.linalg.norm(got - x @ weights["B"]) < 0.021 * np.linalg.norm(x @ weights["B"])


def test_a_detector_that_finds_nothing_fails(normal):
    text = """(float[500,16] x) => (float[500,2] found) {
        l = MatMul(x, W) m = Sub(l, shift) c = Min(m, cap) found = Softmax(c) }"""
    weights = {"W": normal(16, 1) * np.float32([0, 1]), "shift": np.float32([0, 12])}
    seeing = write_model(text, cap=np.float32(99), **weights)
    blind = write_model(text, "blind.onnx", cap=np.float32([0, -0.04]), **weights)
    data = ("--data", write_data(x=normal(8, 500, 16)))
    validate(seeing, blind, *data, "--metric", "kl")
    assert "rare classes" in validate(seeing, blind, *data, status=1)["failures"][0]


def test_padding_counts_in_neither_the_error_nor_the_statistics(normal):
    text = """(float[B,S,32] x, float[B,S] bias) => (float[B,S,32] y) {
        q = MatMul(x, Q) t = Transpose<perm=[0,2,1]>(x) s = MatMul(q, t) b = Unsqueeze(bias, one)
        m = Add(s, b) p = Softmax<axis=-1>(m) a = MatMul(p, x) y = MatMul(a, W) }"""
    model = write_model(text, Q=normal(32, 32) / 64, W=normal(32, 32), one=np.int64([1]))
    x, bias = normal(64, 12, 32), np.zeros((64, 12), "f4")
    bias[:, 8:] = np.finfo("f4").min
    compile_model(model, "--calibration", write_data(x=x, bias=bias))
    x[:, 8:] = 100 * normal(64, 4, 32)
    compile_model(model, "--calibration", write_data(x=x, bias=bias), output="loud.itc")
    assert Path("loud.itc").read_bytes() == Path("model.itc").read_bytes()


def test_state_is_carried_through_whole_streams(normal):
    text = """(float[1,64] x, float[1,64] before) => (float[1,64] y, float[1,64] after) {
        a = MatMul(x, A) b = MatMul(before, R) after = Add(a, b) y = Tanh(after) }"""
    rotation = np.linalg.qr(normal(64, 64))[0]
    weights = {"A": normal(64, 64) / 30, "R": 0.97 * rotation}
    model = write_model(text, **weights)
    Path("streams").mkdir()
    for index in range(32):
        write_data(f"streams/{index}.npz", x=normal(60, 64))
    state = ("--state", "after=before")
    report = compile_model(model, "--calibration", "streams", *state)
    assert [output["output"] for output in report["error"]["outputs"]] == ["y"]
    assert report["error"]["samples"] == 8

    x = normal(200, 64)
    command("itc", "run", "model.itc", "--input", write_data(x=x), "-o", "out.npz", *state)
    carried = np.zeros(64)
    want = np.tanh([carried := row @ weights["A"] + carried @ weights["R"] for row in x])
    error = np.linalg.norm(np.load("out.npz")["y"] - want) / np.linalg.norm(want)
    assert 0.005 < error < 0.023
    figures = validate(model, "model.itc", "--data", "data.npz", *state, "--max-error", 1)
    assert figures["outputs"]["y"]["relative"] == pytest.approx(error, rel=0.01)


def test_a_model_that_is_sure_of_its_samples_keeps_its_budget_on_others(normal):
    text = "(float[B,256] x) => (float[B,2] logits) { h = MatMul(x, A) logits = MatMul(h, W) }"
    weights = {"A": normal(256, 128) / 16, "W": normal(128, 2) / 2}
    model = write_model(text, **weights)
    x = normal(4000, 256)
    logits = x @ weights["A"] @ weights["W"]
    easy = x[np.abs(logits[:, 0] - logits[:, 1]) > 9][:400]
    report = compile_model(model, "--calibration", write_data(x=easy), "--metric", "kl")
    assert "blends" in report["warnings"][0]
    assert divergence(logits, itc.load("model.itc").run({"x": x})["logits"]) < 0.0075


def test_too_few_samples_are_said_and_leave_a_margin(classifier, normal):
    flags = ("-o", "model.itc", "--calibration", write_data(x=normal(4, 32)), "--json")
    done = command("itc", "compile", classifier, *flags)
    assert "too few" in done.stderr
    assert json.loads(done.stdout)["error"]["value"] <= 0.005 / 3
