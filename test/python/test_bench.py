"""What `itc bench` reports. No test depends on how long anything takes."""

from pathlib import Path

import numpy as np
import pytest

from driving import bench, command, compile_model, write_data, write_model


@pytest.fixture
def weights(normal):
    return normal(40, 30)


@pytest.fixture
def model(weights):
    path = write_model("(float[B,40] x) => (float[B,30] y) { y = MatMul(x, W) }", W=weights)
    compile_model(path, "--bits", 8)
    return path


def test_each_file_has_a_row_for_each_input(model, weights, normal):
    Path("inputs").mkdir()
    x = normal(20, 40)
    write_data("inputs/few.npz", x=x[:4])
    write_data("inputs/many.npz", x=x[4:])
    labels = (x @ weights).argmax(1)
    labels[:5] = (labels[:5] + 1) % 30
    np.save("labels.npy", labels)
    results = bench(model, "model.itc", "--input", "inputs", "--labels", "labels.npy")
    assert [result["file"] for result in results] == [model, "model.itc"]
    assert results[0]["accuracy"] == 0.75
    for result in results:
        assert result["bytes"] == Path(result["file"]).stat().st_size
        assert [times["name"] for times in result["inputs"]] == ["few", "many"]
        assert all(0 < times["median_ms"] <= times["p99_ms"] for times in result["inputs"])


def test_a_profile_counts_each_kernels_arithmetic(model, normal):
    (result,) = bench("model.itc", "--input", write_data(x=normal(7, 40)), "--profile")
    kernels = result["inputs"][0]["kernels"]
    assert sum(1e6 * k["gmac_per_s"] * k["ms"] for k in kernels) == pytest.approx(7 * 40 * 30)
    assert sum(kernel["share"] for kernel in kernels) <= 1
    assert min(result["peaks"].values()) > 0


def test_memory_counts_scratch_that_was_given_back(normal):
    graph = """(float[B,4] x) => (float[B,1] y) {
        h = MatMul(x, H) r = Softmax<axis=0>(h) y = MatMul(r, O)
    }"""
    compile_model(write_model(graph, H=normal(4, 1024), O=normal(1024, 1)), "--bits", 32)
    Path("inputs").mkdir()
    write_data("inputs/large.npz", x=normal(10_000, 4))
    write_data("inputs/small.npz", x=normal(1, 4))
    (result,) = bench("model.itc", "--input", "inputs")
    assert result["memory_bytes"] > 10_000 * 1024 * 4


def test_a_wrong_input_is_named(model, normal):
    data = write_data(x=normal(7, 39))
    message = command("itc", "bench", "model.itc", "--input", data, status=2).stderr
    assert all(fact in message for fact in (data, "40", "39"))
