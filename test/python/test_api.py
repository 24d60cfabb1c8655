"""The Python functions that mirror the commands."""

import json
import os
import pickle
import signal
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import itc
from driving import command, compile_model, write_data, write_model

NETWORK = "(float[B,64] x) => (float[B,8] y) { h = MatMul(x, H) r = Relu(h) y = MatMul(r, O) }"


@pytest.fixture
def model(normal):
    return write_model(NETWORK, H=normal(64, 256) / 8, O=normal(256, 8) / 16)


@pytest.fixture
def x(normal):
    return normal(64, 64)


def test_keywords_give_the_bytes_that_flags_do(model, x):
    flags = "--ratio", 5, "--layer", "y=8", "--metric", "y=kl", "--target", "avx2"
    report = compile_model(model, "--calibration", write_data(x=x), *flags)
    compiled = itc.compile(
        model, "data.npz", ratio=5, layer={"y": 8}, metric={"y": "kl"}, target="avx2"
    )
    assert compiled.to_bytes() == Path("model.itc").read_bytes()
    assert compiled.report == report
    assert itc.inspect(compiled) == report
    assert itc.load("model.itc").report == report


def test_a_model_for_another_processor_does_everything_but_run(model, x):
    compiled = itc.compile(model, x, target="arm64", attach=model)
    assert compiled.target is None
    assert compiled.report["targets"] == ["arm64"]
    assert compiled.inputs[0].shape == ("B", 64)
    copy = pickle.loads(pickle.dumps(compiled))
    copy.save("arm.itc")
    assert copy.report == itc.inspect("arm.itc")
    assert copy.report["attachments"][0]["bytes"] == Path(model).stat().st_size
    with pytest.raises(itc.Error, match="no code for this processor; its code for arm64"):
        compiled.run({"x": x})
    with pytest.raises(itc.Error, match="no code for this processor"):
        itc.load("arm.itc")


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x,
        lambda x: {"x": x},
        lambda x: ({"x": row[None]} for row in x),
        lambda x: [{"x": part, "labels": [1]} for part in np.split(x, 4)],
        lambda x: [(part, ["a label"]) for part in np.split(np.asfortranarray(x), 2)],
        lambda x: np.split(x.astype(">f8"), 8),
    ],
)
def test_calibration_is_any_iterable(model, x, form):
    compile_model(model, "--calibration", write_data(x=x), "--target", "host")
    compiled = itc.compile(onnx.load(model), form(x), target="host")
    assert compiled.to_bytes() == Path("model.itc").read_bytes()


def test_a_proto_is_left_as_it_was(model):
    proto = onnx.load(model)
    assert itc.inspect(proto)["parameters"] == 64 * 256 + 256 * 8
    assert proto == onnx.load(model)


def test_exceptions_carry_the_commands_messages(model, x):
    done = command("itc", "compile", model, "-o", "model.itc", "--max-size", 100, status=1)
    with pytest.raises(itc.BudgetError) as caught:
        itc.compile(model, max_size=100)
    assert str(caught.value) in done.stderr
    with pytest.raises(itc.Error, match=r"^item 1: input 'x': expected float32\[B, 64\]"):
        itc.compile(model, [x, x[:, :5]])
    with pytest.raises(itc.Error, match="the data is empty"):
        itc.compile(model, [])
    with pytest.raises(itc.Error, match="but found int"):
        itc.compile(3)
    with pytest.raises(TypeError, match="ration"):
        itc.compile(model, ration=3)


def test_warnings_are_pythons(model, x):
    with pytest.warns(UserWarning, match="too few to tell"):
        itc.compile(model, x[:8], target="host")


def test_progress_is_reported_and_ctrl_c_ends_the_work(model, x):
    stages = {}
    itc.compile(model, x, target="host", progress=lambda name, *step: stages.update({name: step}))
    assert stages["probing sensitivity"] == (2, 2)

    calls = []

    def interrupt(*step):
        calls.append(step)
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        itc.compile(model, x, output="stopped.itc", progress=interrupt)
    assert len(calls) == 1
    assert [path.name for path in Path().iterdir()] == ["model.onnx"]


def test_a_search_holds_the_users_own_score(model, x):
    expected = onnxruntime.InferenceSession(model).run(None, {"x": x})[0]
    tried = []

    def score(candidate):
        value = -float(np.abs(candidate.run({"x": x})["y"] - expected).mean())
        tried.append((candidate.report["artifact_bytes"], value))
        return value

    found = itc.compile(model, x, evaluate=score, max_drop=0.03, target="host", output="found.itc")
    passing = [each for each in tried if each[1] >= -0.03]
    assert 1 < len(passing) < len(tried)
    assert (found.report["artifact_bytes"], found.report["evaluation"]["score"]) == min(passing)
    assert Path("found.itc").read_bytes() == found.to_bytes()
    exact = itc.compile(model, x, evaluate=score, max_drop=0, target="host")
    assert {layer["bits"] for layer in exact.report["layers"]} == {32}


def test_another_engine_can_be_the_reference(model, x):
    compiled = itc.compile(model, bits=32, target="host")
    result = itc.validate(model, compiled, x, reference="onnxruntime")
    assert result["passed"]
    assert result["outputs"]["y"]["relative"] < 1e-6
    assert "verdict" in str(result)

    def doubled(feed):
        return [2 * compiled.run(feed)["y"]]

    result = itc.validate(model, compiled, x, reference=doubled)
    assert not result["passed"]
    assert result["outputs"]["y"]["relative"] == pytest.approx(0.5)
    with pytest.raises(itc.Error, match="expected 1 outputs from the reference, but found 0"):
        itc.validate(model, compiled, x, reference=lambda feed: [])
    with pytest.raises(itc.Error, match="'torch' for one of PyTorch"):
        itc.validate(model, compiled, x, reference="torch")


def test_bench_takes_models_and_labels_from_memory(model, x):
    compiled = itc.compile(model, bits=32, target="host")
    labels = compiled.run({"x": x})["y"].argmax(1)
    labels[:16] += 1
    result = itc.bench([compiled, model], [x], labels=labels)
    assert [(each["file"], each["accuracy"]) for each in result["results"]] == [
        ("model.itc", 0.75),
        ("model.onnx", 0.75),
    ]
    assert "median, ms" in str(result)


def test_attachments_count_in_the_size_and_come_back_whole(model, x):
    content = np.random.default_rng(1).bytes(90_000)
    Path("tokens.bin").write_bytes(content)
    Path("empty").touch()
    flags = "--attach", "tokens.bin", "--attach", "./empty", "--target", "host"
    report = compile_model(model, "--calibration", write_data(x=x), "--max-size", 107_000, *flags)
    assert 106_500 <= Path("model.itc").stat().st_size <= 107_000
    assert [(each["name"], each["bytes"]) for each in report["attachments"]] == [
        ("tokens.bin", 90_000),
        ("empty", 0),
    ]
    assert dict(itc.load("model.itc").attachments) == {"tokens.bin": content, "empty": b""}
    assert "tokens.bin, 90 kB" in command("itc", "inspect", "model.itc").stdout
    with pytest.raises(itc.Error, match="another attachment is called empty"):
        itc.compile(model, attach=["empty", "./empty"])
    with pytest.raises(itc.Error, match="also an input"):
        itc.compile(model, attach="tokens.bin", output="tokens.bin")


def test_a_notebook_shows_names_as_text(model):
    proto = onnx.load(model)
    proto.graph.node[0].name = "<img src=x>"
    with warnings.catch_warnings(action="error"):
        html = itc.compile(proto, bits=8, target="host")._repr_html_()
    assert "<td>&lt;img src=x&gt;</td><td>matmul</td><td>16384</td>" in html
    assert "<img" not in html


def test_tensors_are_compared_on_a_share_of_the_samples(model, x):
    compiled = itc.compile(model, bits=8, target="host")
    rows = np.repeat(np.arange(128, dtype=np.float32), 64).reshape(128, 64)
    for most, mean in (None, 63), (0, 63.5), (1, 0):
        metrics = {"first": lambda reference, other: reference.flat[0]}
        itc.validate(model, compiled, rows, report="r", tensor_samples=most, tensor_metrics=metrics)
        result = json.loads(Path("r/model_comparison_result.json").read_text())
        assert result["main"]["input_tensors"]["x"]["first"] == mean
