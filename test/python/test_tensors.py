"""The comparison of every tensor, against NumPy on ONNX Runtime's intermediates."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import itc
from driving import command, compile_model, validate, write_data, write_model

NETWORK = """(float[B,3,8,8] x) => (float[B,10] y) {
    conv = Conv<pads=[1,1,1,1]>(x, A) normed = BatchNormalization(conv, G, G, G, V)
    active = Relu(normed) second = Conv<pads=[1,1,1,1]>(active, C) sum = Add(second, active)
    flat = Flatten(sum) hidden = MatMul(flat, H) bent = Tanh(hidden) y = MatMul(bent, O) }"""
LAYERS = ["conv", "second", "hidden", "y"]


@pytest.fixture
def weights(normal):
    filters = {"A": normal(16, 3, 3, 3) / 5, "C": normal(16, 16, 3, 3) / 12}
    norm = {"G": normal(16), "V": 1 + normal(16) ** 2}
    return filters | norm | {"H": normal(1024, 32) / 60, "O": normal(32, 10)}


@pytest.fixture
def model(weights):
    return write_model(NETWORK, **weights)


@pytest.fixture
def data(normal):
    return write_data(x=normal(64, 3, 8, 8))


def read(name):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(Path("report", name).read_text(), parse_constant=refuse)


def intermediates(path, x):
    model = onnx.load(path)
    names = [node.output[0] for node in model.graph.node]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names[:-1])
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return dict(zip(names, session.run(names, {"x": x}), strict=True))


def figures(reference, other):
    r, t = np.float64(reference).ravel(), np.float64(other).ravel()
    p, q, mse = np.maximum(r, 0), np.maximum(t, 0), np.mean((t - r) ** 2)
    return {
        "mse": mse,
        "median_diff_ratio": np.median(np.abs(t - r) / (np.abs(r) + 1e-6)),
        "cosine_similarity": t @ r / np.linalg.norm(t) / np.linalg.norm(r),
        "kl_divergence": np.sum(p * np.log((p + 1e-9) / (q + 1e-9))),
        "snr": np.mean(r**2) / (mse + 1e-9),
    }


def mean_figures(references, others):
    each = [figures(*pair) for pair in zip(references, others, strict=True)]
    return {key: np.mean([sample[key] for sample in each]) for key in each[0]}


def test_two_models_compare_as_their_intermediates_do(model, weights, data, normal):
    noisy = weights | {
        name: weights[name] * (1 + normal(*weights[name].shape) / 9) for name in "AH"
    }
    other = write_model(NETWORK, "other.onnx", **noisy)
    report = validate(model, other, "--data", data, "--report", "report", "--max-error", 1)
    result = read("other_comparison_result.json")["main"]
    x = np.load(data)["x"]
    before, after = intermediates(model, x), intermediates(other, x)

    # The batch norm is folded into the convolution, whose own result is no more.
    assert report["fused_tensors"] == ["conv"]
    assert set(result["intermediate_tensors"]) == set(before) - {"conv", "y"}
    for name, found in (result["intermediate_tensors"] | result["output_tensors"]).items():
        assert found == pytest.approx(mean_figures(before[name], after[name]), rel=5e-3, abs=1e-4)
    assert result["constant_tensors"]["H"] == pytest.approx(figures(weights["H"], noisy["H"]), 1e-3)
    assert result["constant_tensors"]["O"]["mse"] == result["input_tensors"]["x"]["mse"] == 0


@pytest.mark.parametrize(
    "budget", ["--bits 4", "--bits 16", "--ratio 6", "--ratio 6 --prefer accuracy"]
)
def test_the_rebuilt_layers_give_the_artifacts_results(weights, data, budget):
    model = write_model(
        NETWORK.replace("y = MatMul", "last = MatMul").replace("}", "y = Neg(last) }"), **weights
    )
    compile_model(model, "--calibration", data, *budget.split())
    itc.validate(model, "model.itc", data, report="report")
    result = read("model_comparison_result.json")["main"]
    real, rebuilt = result["output_tensors"]["y"], result["intermediate_tensors"]["last"]
    assert real["mse"] > 0
    assert rebuilt["mse"] == pytest.approx(real["mse"], rel=1e-3)
    assert rebuilt["median_diff_ratio"] == pytest.approx(real["median_diff_ratio"], rel=1e-3)


@pytest.mark.parametrize("guilty", LAYERS)
def test_a_layers_own_error_is_told_from_what_it_inherits(model, data, guilty):
    compile_model(model, "--calibration", data, "--bits", 8, "--layer", f"{guilty}=2")
    layers = validate(model, "model.itc", "--data", data, "--report", "report", status=1)["layers"]
    assert layers[0]["name"] == guilty
    for figure in "own_error", "own_relative":
        assert layers[0][figure] > 5 * max(layer[figure] for layer in layers[1:])
    for layer in layers:
        is_later = LAYERS.index(layer["name"]) > LAYERS.index(guilty)
        assert (layer["inherited_relative"] > 0.08) == is_later


def test_layers_are_ranked_by_what_they_do_to_the_output(normal):
    text = """(float[B,64] x) => (float[B,64] y) {
        loud = MatMul(x, A) quiet = MatMul(x, Q) t = Tanh(quiet) s = Mul(t, S) y = Add(loud, s) }"""
    model = write_model(text, A=normal(64, 64), Q=normal(64, 64) / 8, S=np.float32(0.01))
    compile_model(model, "--bits", 6, "--layer", "quiet=2")
    report = validate(model, "model.itc", "--generated", "--report", "report", "--max-error", 1)
    loud, quiet = report["layers"]
    assert (loud["name"], quiet["name"]) == ("loud", "quiet")
    assert quiet["own_relative"] > 5 * loud["own_relative"]
    assert loud["own_error"] == pytest.approx(report["outputs"]["y"]["error"], rel=0.15)


def test_a_factored_embedding_is_rebuilt(normal):
    table = 3 * normal(2000, 2) @ normal(2, 64) + normal(2000, 64) + 5
    text = "(int64[B,8] ids) => (float[B,8,64] y) { e = Gather(E, ids) y = Neg(e) }"
    model, ids = write_model(text, E=table), np.arange(2000).reshape(250, 8)
    compile_model(model, "--calibration", write_data(ids=ids), "--ratio", 7)
    flags = "--report", "report", "--tensor-samples", 0, "--max-error", 1
    validate(model, "model.itc", "--data", "data.npz", *flags)
    result = read("model_comparison_result.json")["main"]
    mse = np.mean((itc.load("model.itc").run({"ids": ids})["y"] + table[ids]) ** 2)
    assert result["constant_tensors"]["E"]["mse"] == pytest.approx(mse, rel=1e-3)
    assert result["intermediate_tensors"]["e"]["mse"] == pytest.approx(mse, rel=1e-3)


def test_each_model_carries_its_own_state(normal):
    text = """(float[1,32] x, float[1,32] old) => (float[1,32] y, float[1,32] new) {
        mixed = MatMul(old, W) sum = Add(mixed, x) new = Tanh(sum) y = Neg(new) }"""
    model, data = write_model(text, W=normal(32, 32) / 6), write_data(x=normal(50, 32))
    compile_model(model, "--bits", 4)
    flags = ("--data", data, "--state", "new=old", "--report", "report", "--max-error", 1)
    validate(model, "model.itc", *flags)
    inputs = read("model_comparison_result.json")["main"]["input_tensors"]
    assert inputs["x"]["mse"] == 0 < inputs["old"]["mse"]


def test_overlays_name_what_the_graph_has(model, data):
    compile_model(model, "--calibration", data, "--bits", 6)
    validate(model, "model.itc", "--data", data, "--report", "report", "--max-error", 1)
    result = read("model_comparison_result.json")
    sizes = [Path(name).stat().st_size for name in (model, "model.itc")]
    assert result["reduced_size_bytes"] == sizes[0] - sizes[1]
    assert result["reduced_size_percentage"] == pytest.approx(100 - 100 * sizes[1] / sizes[0])

    nodes = read("model_graph.json")["graphs"][0]["nodes"]
    ids = {node["id"] for node in nodes}
    assert {edge["sourceNodeId"] for node in nodes for edge in node["incomingEdges"]} < ids
    facts = [fact for node in nodes for out in node["outputsMetadata"] for fact in out["attrs"]]
    tensors = {fact["value"] for fact in facts if fact["key"] == "tensor_name"}
    assert set(read("model_comparison_result_me_input_snr.json")["results"]) == tensors
    own = read("model_comparison_result_me_input_own_error.json")["results"]
    assert len(own) == len(LAYERS)
    assert set(own) < ids


def test_another_models_artifact_gets_only_its_outputs_compared(model, data, normal):
    text = "(float[B,3,8,8] x) => (float[B,10] y) { f = Flatten(x) y = MatMul(f, W) }"
    compile_model(write_model(text, "small.onnx", W=normal(192, 10)), "--bits", 8)
    report = validate(model, "model.itc", "--data", data, "--report", "report", status=1)
    assert "other layers" in report["warnings"][0]
    result = read("model_comparison_result.json")["main"]
    assert (list(result["output_tensors"]), result["intermediate_tensors"]) == (["y"], {})


def test_python_adds_its_own_metrics(model, data):
    compile_model(model, "--bits", 5)
    metrics = {"my mse": lambda reference, other: np.mean((reference - other) ** 2)}
    report = itc.validate(model, "model.itc", data, report="report", tensor_metrics=metrics)
    assert report == validate(model, "model.itc", "--data", data, "--report", "again", status=1)
    for found in read("model_comparison_result.json")["main"]["intermediate_tensors"].values():
        assert found["my mse"] == pytest.approx(found["mse"], rel=1e-4)
    assert itc.validate(model, "model.itc", max_error={"y": 0.5}, min_cosine=0.9)["passed"]

    with pytest.raises(ZeroDivisionError):
        itc.validate(model, "model.itc", report="none", tensor_metrics={"bad": lambda *_: 1 // 0})
    with pytest.raises(itc.Error, match=r"absent\.itc"):
        itc.validate(model, "absent.itc", report="none")
    assert not list(Path().glob("*none*"))


def test_a_report_does_not_replace_a_file(model, data):
    flags = (model, model, "--data", data, "--report", data)
    assert "not a folder" in command("itc", "validate", *flags, status=2).stderr
    assert np.load(data)["x"].shape == (64, 3, 8, 8)
