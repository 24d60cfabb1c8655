"""The commands, the text route and the Python package, from outside."""

import json
import os
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import itc
from driving import BIN, EXAMPLES, command, compile_model, relative_error, write_data, write_model

DENSE = "(float[B,40] x) => (float[B,30] y) { y = MatMul(x, W) }"


@pytest.fixture
def model(normal):
    return write_model(DENSE, W=normal(40, 30))


@pytest.fixture
def images(normal):
    return write_data(image=normal(12, 3, 32, 32))


def test_the_text_route_and_any_thread_count_give_the_same_bytes(images):
    source = EXAMPLES / "shapes.onnx"
    budget = ("--calibration", images, "--ratio", 6)
    compile_model(source, *budget, "--threads", 1, output="one.itc")
    compile_model(source, *budget, "--threads", 3, output="three.itc")
    command("itc-translate", "--import", source, "-o", "model.mlir")
    command(
        "itc-opt",
        "model.mlir",
        "-o",
        "planned.mlir",
        f"--itc-pipeline=calibration={images} ratio=6",
    )
    command("itc-translate", "--emit-artifact", "planned.mlir", "-o", "text.itc")
    assert len({Path(name).read_bytes() for name in ("one.itc", "three.itc", "text.itc")}) == 1


def test_a_precision_can_be_edited_between_passes(model, normal):
    command("itc-translate", "--import", model, "-o", "model.mlir")
    command(
        "itc-opt",
        "model.mlir",
        "-o",
        "plan.mlir",
        "--convert-hir-to-mir",
        "--mir-adaptive-precision=bits=8",
    )
    Path("plan.mlir").write_text(Path("plan.mlir").read_text().replace(" bits = 8", " bits = 3"))
    command("itc-opt", "plan.mlir", "-o", "done.mlir", "--mir-quantize")
    command("itc-translate", "--emit-artifact", "done.mlir", "-o", "model.itc")
    assert (
        json.loads(command("itc", "inspect", "model.itc", "--json").stdout)["layers"][0]["bits"]
        == 3
    )
    assert 0.1 < relative_error(model, x=normal(50, 40)) < 0.25


def test_targets_agree(images, monkeypatch):
    feed, outputs = dict(np.load(images)), []
    for target in "x86-64", "emulated-avx512-vnni":
        compile_model(
            EXAMPLES / "shapes.onnx", "--calibration", images, "--ratio", 6, "--target", target
        )
        outputs += itc.load("model.itc").run(feed).values()
        with monkeypatch.context() as patch:
            patch.setenv("ITC_ISA", "avx2")
            outputs += itc.load("model.itc").run(feed).values()
    for output in outputs[1:]:
        assert np.linalg.norm(output - outputs[0]) <= 0.05 * np.linalg.norm(outputs[0])
    assert np.linalg.norm(outputs[1] - outputs[0]) <= 1e-3 * np.linalg.norm(outputs[0])


@pytest.mark.parametrize("isa", ["avx2", "avx-vnni", "avx512-vnni"])
def test_targets_may_lay_weights_out_in_different_numbers_of_ways(isa, normal, monkeypatch):
    # AVX2 alone packs small integers differently from large ones.
    text = "(float[B,64] x) => (float[B,64] y) { h = MatMul(x, A) y = MatMul(h, C) }"
    model = write_model(text, A=normal(64, 64), C=normal(64, 64))
    data = write_data(x=normal(64, 64))
    report = compile_model(model, "--calibration", data, "--bits", 5, "--layer", "h=8")
    assert [layer["activation_bits"] for layer in report["layers"]] == [8, 8]
    monkeypatch.setenv("ITC_ISA", isa)
    assert relative_error(model, x=normal(20, 64)) < 0.07


def test_inspect_repeats_the_report_and_names_the_same_layers(model):
    report = compile_model(model, "--bits", 8)
    assert json.loads(command("itc", "inspect", "model.itc", "--json").stdout) == report
    assert report["inputs"] == [{"name": "x", "type": "float32", "shape": ["B", 40]}]
    (layer,) = json.loads(command("itc", "inspect", model, "--json").stdout)["layers"]
    assert (layer["name"], layer["weights"], layer["bits"]) == (
        report["layers"][0]["name"],
        1200,
        32,
    )


def test_inspect_counts_the_work_and_says_how_an_artifact_was_made(model):
    report = json.loads(command("itc", "inspect", model, "--json").stdout)
    assert (report["parameters"], report["multiplications"]) == (1200, "1200 * B")
    made_with = compile_model(model, "--ratio", 4, "--layer", "y=6")["made_with"]
    assert made_with.split(maxsplit=2)[::2] == ["itc", "--ratio 4 --layer y=6"]


def test_inspect_lists_what_compile_refuses(normal):
    text = "(float[B,4] x) => (float[B,4] y) { h = Frobnicate(x, W) y = Twiddle(h) }"
    model = write_model(text, W=normal(4, 3))
    assert json.loads(command("itc", "inspect", model, "--json").stdout) == {
        "parameters": 12,
        "inputs": [{"name": "x"}],
        "outputs": [{"name": "y"}],
        "unsupported": [
            {"operator": "Frobnicate", "node": "h"},
            {"operator": "Twiddle", "node": "y"},
        ],
    }
    assert "Twiddle, first in node 'y'" in command("itc", "inspect", model).stdout


def test_run_writes_a_file_or_a_folder(model, normal):
    compile_model(model, "--bits", 32)
    Path("in").mkdir()
    batches = {"a": normal(7, 40), "b": normal(1, 40)}
    for stem, x in batches.items():
        np.save(f"in/{stem}.npy", x)
    command("itc", "run", "model.itc", "--input", "in", "--output", "out")
    command("itc", "run", "model.itc", "--input", "in/a.npy", "--output", "a.npz", "--batch", 3)
    for path, stem in ("out/a.npz", "a"), ("out/b.npz", "b"), ("a.npz", "a"):
        np.testing.assert_array_equal(
            np.load(path)["y"], itc.load("model.itc").run({"x": batches[stem]})["y"]
        )


@pytest.mark.parametrize(
    "arguments, facts",
    [
        ("compile absent.onnx -o out", ["absent.onnx"]),
        ("compile model.onnx -o model.onnx", ["model.onnx", "also an input"]),
        ("compile model.onnx -o no/such/out", ["no/such"]),
        ("compile model.onnx -o out --bits 7", ["7"]),
        ("compile model.onnx -o out --max-size big", ["big"]),
        ("compile model.onnx -o out --metric z=kl", ["'z'", "[y]"]),
        ("compile model.onnx -o out --layer nothing=4", ["nothing"]),
        ("compile model.onnx -o out --target z80", ["z80", "avx2"]),
        ("compile model.onnx -o out --calibration narrow.npz", ["narrow.npz", "'x'", "40", "39"]),
        ("compile model.onnx -o out --calibration nan.npz", ["nan.npz", "'x'", "NaN"]),
        ("run model.itc --input narrow.npz --output out", ["narrow.npz", "40", "39"]),
        ("run model.itc --input nan.npz --output nan.npz", ["also an input"]),
        ("run model.onnx --input nan.npz --output out", ["model.onnx"]),
        ("compile model.onnx", ["--output"]),
    ],
)
def test_bad_input_exits_2_with_the_facts_and_changes_nothing(model, normal, arguments, facts):
    compile_model(model, "--bits", 32)
    write_data("narrow.npz", x=normal(4, 39))
    write_data("nan.npz", x=normal(4, 40) * np.nan)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    message = command("itc", *arguments.split(), status=2).stderr
    assert all(fact in message for fact in facts), message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_progress_shows_on_a_terminal_only(model):
    assert command("itc", "compile", model, "-o", "model.itc").stderr == ""
    reader, terminal = pty.openpty()
    subprocess.run([BIN / "itc", "compile", model, "-o", "model.itc"], stderr=terminal, check=True)
    os.close(terminal)
    assert b"generating code" in os.read(reader, 4096)
    os.close(reader)


def test_two_artifacts_in_one_process_keep_their_own_results(normal):
    weights, x = normal(40, 30), normal(200, 40)
    compile_model(write_model(DENSE, W=weights), "--bits", 32, output="plain.itc")
    text = "(float[B,40] x) => (float[B,30] y) { h = MatMul(x, W) y = Relu(h) }"
    compile_model(write_model(text, W=-weights), "--bits", 32, output="relu.itc")
    models = [itc.load("plain.itc", threads=2), itc.load("relu.itc", threads=2)]
    expected = [x @ weights, np.maximum(x @ -weights, 0)]
    with ThreadPoolExecutor(4) as pool:
        for call, found in enumerate(
            pool.map(lambda call: models[call % 2].run({"x": x}), range(200))
        ):
            np.testing.assert_allclose(found["y"], expected[call % 2], atol=1e-4)


def test_python_converts_layouts_and_names_what_is_wrong(model, normal):
    compile_model(model, "--bits", 32)
    run, x = itc.load("model.itc").run, normal(5, 40)
    for form in np.asfortranarray(x), x.astype(">f4"), x.astype("f8"), x.repeat(2, 1)[:, ::2]:
        np.testing.assert_array_equal(run({"x": form})["y"], run({"x": x})["y"])
    assert run({"x": x[:0]})["y"].shape == (0, 30)
    with pytest.raises(itc.Error, match=r"'x'.*\[B, 40\].*\[5, 39\]"):
        run({"x": x[:, 1:]})
    with pytest.raises(itc.Error, match=r"\[x\].*\[z\]"):
        run({"z": x})


def test_an_artifact_for_arm_alone_is_measured_here_and_refuses_to_run(model, normal):
    flags = ("--calibration", write_data(x=normal(64, 40)), "--bits", 6)
    here = compile_model(model, *flags, "--target", "host")
    there = compile_model(model, *flags, "--target", "arm64")
    assert (there["targets"], there["error"]) == (["arm64"], here["error"])
    with pytest.raises(itc.Error, match="arm64 needs dotprod"):
        itc.load("model.itc")


def test_the_c_example_runs(model, normal):
    compile_model(model, "--bits", 32)
    x = normal(3, 40)
    program = [BIN / "itc-pipe", "model.itc", "3", "40"]
    done = subprocess.run(program, input=x.tobytes(), capture_output=True, check=True)
    assert done.stdout == itc.load("model.itc").run({"x": x})["y"].tobytes()


def test_the_demo_runs():
    done = subprocess.run([sys.executable, EXAMPLES / "demo.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(
        word in done.stdout.lower()
        for word in ("entropy", "sensitivity", "redundancy", "idm", "relative")
    )
