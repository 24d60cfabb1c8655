"""Each budget keeps its word, judged on inputs that the compiler has not seen."""

import json
from pathlib import Path

import numpy as np
import pytest

import itc
from driving import command, compile_model, relative_error, write_data, write_model

WEIGHTS = 3 * 192 * 192


@pytest.fixture
def model(normal):
    """`loud` and `quiet` are alike, but the second reaches the output a sixteenth as strongly."""
    text = """(float[B,192] x) => (float[B,192] y) {
        loud = MatMul(x, A) quiet = MatMul(x, Q) t = Tanh(quiet) s = Mul(t, sixteenth)
        sum = Add(loud, s) r = Relu(sum) y = MatMul(r, H) }"""
    weights = {name: normal(192, 192) / 14 for name in "AQH"}
    return write_model(text, sixteenth=np.float32(1 / 16), **weights)


@pytest.fixture
def data(normal):
    return ("--calibration", write_data(x=normal(400, 192)))


def test_ratio_is_met_and_used(model, data, normal):
    report = compile_model(model, *data, "--ratio", 8)
    assert report["original_bytes"] == 4 * WEIGHTS
    assert 8 <= report["ratio"] <= 8.1
    measured = relative_error(model, x=normal(500, 192))
    assert measured == pytest.approx(report["error"]["value"], rel=0.1)


def test_the_idm_gives_the_quiet_layer_fewer_bits(model, data, normal):
    loud, quiet, _ = layers = compile_model(model, *data, "--ratio", 7)["layers"]
    for layer in layers:
        idm = layer["entropy"] * layer["sensitivity"] / layer["weights"] / (1 + layer["redundancy"])
        assert layer["idm"] == pytest.approx(idm, rel=0.01)
    assert loud["stored_bits"] > quiet["stored_bits"] + 2.5
    compile_model(model, *data, "--bits", 5, output="uniform.itc")
    assert Path("model.itc").stat().st_size < 1.05 * Path("uniform.itc").stat().st_size
    x = normal(500, 192)
    assert relative_error(model, x=x) < 0.8 * relative_error(model, "uniform.itc", x=x)


def test_max_size_counts_the_whole_file(model, data):
    report = compile_model(model, *data, "--max-size", "70kB")
    assert 0.98 * 70_000 <= Path("model.itc").stat().st_size == report["artifact_bytes"] <= 70_000


@pytest.mark.parametrize(
    "flags, limit", [((), 0.02), (("--max-error", 0.1), 0.1), (("--max-error", "y=0.001"), 0.001)]
)
def test_an_error_budget_holds(model, data, normal, flags, limit):
    report = compile_model(model, *data, *flags)
    assert (report["error"]["metric"], report["error"]["data"]) == ("relative", "calibration")
    assert relative_error(model, x=normal(500, 192)) <= 1.02 * limit
    assert limit < 0.01 or report["error"]["value"] >= 0.8 * limit


@pytest.mark.parametrize("bits, bound", [(2, 0.75), (4, 0.17), (8, 0.012), (16, 1e-3), (32, 1e-6)])
def test_one_width(model, normal, bits, bound):
    report = compile_model(model, "--bits", bits)
    assert [(layer["bits"], layer["activation_bits"]) for layer in report["layers"]] == [
        (bits, 32)
    ] * 3
    assert report["weight_bytes"] <= WEIGHTS * (bits + 0.1) / 8
    assert relative_error(model, x=normal(50, 192)) <= bound


def test_the_default_without_data_is_8_bits_and_unverified(model):
    report = compile_model(model)
    assert [(layer["bits"], layer["activation_bits"]) for layer in report["layers"]] == [
        (8, 32)
    ] * 3
    assert report["error"]["data"] == "generated"
    assert "unverified" in command("itc", "inspect", "model.itc").stdout


def test_the_default_without_data_widens_what_8_bits_spoil(normal):
    # The output is a small difference of two large terms.
    first = normal(64, 64)
    text = "(float[B,64] x) => (float[B,64] y) { a = MatMul(x, A) b = MatMul(x, C) y = Sub(a, b) }"
    model = write_model(text, A=first, C=first + normal(64, 64) / 10)
    assert [layer["bits"] for layer in compile_model(model)["layers"]] == [16, 16]
    assert relative_error(model, x=normal(50, 64)) <= 0.02


def test_a_size_budget_works_without_data(model):
    assert 6 <= compile_model(model, "--ratio", 6)["ratio"] <= 6.1


def test_activations_are_bytes_unless_accuracy_is_preferred(model, data):
    for preference, bits in ("speed", 8), ("accuracy", 32):
        report = compile_model(model, *data, "--ratio", 8, "--prefer", preference)
        assert [layer["activation_bits"] for layer in report["layers"]] == [bits] * 3


def test_a_pin_holds_under_a_budget(model, data):
    report = compile_model(model, *data, "--ratio", 4, "--layer", "q*=16")
    assert report["layers"][1]["bits"] == 16
    assert report["ratio"] >= 4


@pytest.mark.parametrize(
    "flags", [("--max-size", "1kB"), ("--ratio", 60), ("--ratio", 8, "--max-error", 0.001)]
)
def test_an_impossible_budget_exits_1_and_touches_nothing(model, data, flags):
    Path("model.itc").write_text("earlier")
    done = command("itc", "compile", model, "-o", "model.itc", "--json", *data, *flags, status=1)
    assert json.loads(done.stdout)["message"] in done.stderr
    assert Path("model.itc").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["data.npz", "model.itc", "model.onnx"]


def test_rows_of_an_embedding_get_bits_by_their_use(normal):
    table = normal(2000, 64)
    model = write_model("(int64[B,20] ids) => (float[B,20,64] y) { y = Gather(E, ids) }", E=table)
    common = np.arange(20)[None]
    compile_model(model, "--calibration", write_data(ids=common.repeat(16, 0)), "--ratio", 8)
    assert relative_error(model, ids=common) < 0.2 * relative_error(model, ids=common + 100) < 0.02


def test_a_residual_network_in_bytes(normal):
    text = """(float[B,3,16,16] x) => (float[B,10] y) {
        a = Conv<pads=[1,1,1,1]>(x, A) r = Relu(a)
        p = MaxPool<kernel_shape=[3,3], strides=[2,2], pads=[1,1,1,1]>(r)
        d = Conv<pads=[1,1,1,1], group=24>(p, D) c = Conv<pads=[1,1,1,1]>(d, C) s = Add(c, p)
        f = Flatten(s) y = MatMul(f, H) }"""
    weights = {
        "A": normal(24, 3, 3, 3),
        "D": normal(24, 1, 3, 3) / 3,
        "C": normal(24, 24, 3, 3) / 15,
    }
    model = write_model(text, H=normal(1536, 10), **weights)
    report = compile_model(
        model,
        "--calibration",
        write_data(x=normal(128, 3, 16, 16)),
        "--bits",
        6,
        "--max-error",
        0.1,
    )
    assert [layer["activation_bits"] for layer in report["layers"]] == [8] * 4
    assert relative_error(model, x=normal(40, 3, 16, 16)) <= 0.06


def test_the_default_survives_unseen_tokens_in_longer_texts(normal):
    text = """(int64[B,S] ids) => (float[B,S,64] y) {
        e = Gather(E, ids) h = MatMul(e, A) r = Relu(h) y = MatMul(r, H) }"""
    model = write_model(text, E=normal(3000, 64), A=normal(64, 64), H=normal(64, 64))
    compile_model(model, "--calibration", write_data(ids=np.arange(640).reshape(64, 10) % 300))
    # The 2,700 unseen rows share 40% of the expected use, so their steps are 3.7 times as large.
    assert relative_error(model, ids=np.arange(1000, 3000).reshape(10, 200)) < 3.7 * 0.02


def test_the_default_does_not_clip_pixels_beyond_the_calibrated_range(normal):
    text = "(float[B,3,16,16] x) => (float[B,24,14,14] y) { y = Conv(x, A) }"
    model = write_model(text, A=normal(24, 3, 3, 3))
    pixels = normal(84, 3, 16, 16).clip(-1, 1)
    report = compile_model(model, "--calibration", write_data(x=pixels[:64]))
    assert report["layers"][0]["activation_bits"] == 16
    assert relative_error(model, x=3 * pixels[64:]) < 0.02


@pytest.mark.parametrize("contrast", [0.5, 1.5])
def test_the_default_survives_another_contrast(normal, contrast):
    text = """(float[B,3,16,16] x) => (float[B,24,12,12] y) {
        a = Conv(x, A) r = Relu(a) y = Conv(r, C) }"""
    model = write_model(text, A=normal(24, 3, 3, 3), C=normal(24, 24, 3, 3))
    compile_model(model, "--calibration", write_data(x=normal(64, 3, 16, 16)))
    assert relative_error(model, x=contrast * normal(20, 3, 16, 16)) < 3 * 0.02


def test_a_row_does_not_depend_on_its_batch(model, data, normal):
    compile_model(model, *data, "--ratio", 8)
    x = normal(8, 192) * np.float32([1, 1000, 0, 1, 1, 1, 1, 1])[:, None]
    x[3, 0] = np.nan
    run = itc.load("model.itc").run
    together = run({"x": x})["y"]
    np.testing.assert_array_equal(together[0], run({"x": x[:1]})["y"][0])
    assert np.isnan(together[3]).all()
    assert np.isfinite(np.delete(together, 3, 0)).all()


def test_a_cache_serves_other_budgets_and_changes_no_byte(model, data, normal):
    compile_model(model, *data, "--ratio", 6, "--cache", "cache")
    (stored,) = Path("cache").iterdir()
    written = stored.stat().st_mtime_ns
    compile_model(model, *data, "--max-error", 0.1, "--cache", "cache")
    compile_model(model, *data, "--max-error", 0.1, output="fresh.itc")
    assert stored.stat().st_mtime_ns == written
    assert Path("model.itc").read_bytes() == Path("fresh.itc").read_bytes()

    stored.write_bytes(stored.read_bytes()[:1000])
    compile_model(model, *data, "--max-error", 0.1, "--cache", "cache")
    assert Path("model.itc").read_bytes() == Path("fresh.itc").read_bytes()
    compile_model(model, "--calibration", write_data(x=normal(400, 192)), "--cache", "cache")
    assert len(list(Path("cache").iterdir())) == 2


def test_a_plan_supplies_sensitivities_and_widths(model, data):
    loud, quiet, head = (layer["name"] for layer in compile_model(model, "--bits", 32)["layers"])
    layers = [{"name": name, "sensitivity": 1} for name in (loud, quiet)]
    Path("plan.json").write_text(json.dumps({"layers": [*layers, {"name": head, "bits": 3}]}))
    report = compile_model(model, *data, "--ratio", 8, "--plan", "plan.json")
    first, second, third = report["layers"]
    assert first["stored_bits"] == pytest.approx(second["stored_bits"], abs=0.05)
    assert third["bits"] == 3
    assert 8 <= report["ratio"] <= 8.1

    Path("plan.json").write_text('{"layers": [{"name": "other", "bits": 3}]}')
    refusal = command("itc", "compile", model, "-o", "x.itc", "--plan", "plan.json", status=2)
    assert "plan.json: layer 'other'" in refusal.stderr


def test_an_outlier_that_bytes_would_clip_does_not_widen_the_weights(normal):
    text = """(float[B,16,8,8] x) => (float[B,32,8,8] y) {
        a = Conv(x, A) r = Relu(a) y = Conv<pads=[1,1,1,1]>(r, C) }"""
    model = write_model(text, A=normal(32, 16, 1, 1) / 4, C=normal(32, 32, 3, 3) / 17)
    sizes = []
    # One sample in four is held out, so some of these are.
    for loud in range(4):
        x = normal(16, 16, 8, 8)
        x[loud] *= 3.5
        flags = "--calibration", write_data(x=x), "--target", "host"
        fast, exact = (compile_model(model, *flags, "--prefer", p) for p in ("speed", "accuracy"))
        sizes.append(fast["weight_bytes"] / exact["weight_bytes"])
    assert max(sizes) < 1.1


@pytest.mark.parametrize(
    ("length", "offset", "form"), [(512, 0, "words bytes"), (512, 300, "words"), ("S", 0, "words")]
)
def test_long_attention_has_keys_in_bytes_where_that_is_shown_to_be_harmless(
    normal, length, offset, form
):
    """An offset that all keys share changes no result, but leaves their bytes little range."""
    text = f"""(float[1,1,{length},64] x) => (float[1,1,{length},64] y) {{
        q = MatMul(x, Q) p = MatMul(x, K) k = Add(p, offset) v = MatMul(x, V)
        t = Transpose<perm=[0,1,3,2]>(k) s = MatMul(q, t) w = Softmax<axis=-1>(s)
        y = MatMul(w, v) }}"""
    weights = {"Q": normal(64, 64) / 64, "K": normal(64, 64) / 8, "V": normal(64, 64) / 8}
    model = write_model(text, offset=np.eye(64, dtype=np.float32)[0] * offset, **weights)
    options = f"calibration={write_data(x=normal(8, 1, 512, 64))} ratio=7 target=host"
    command("itc-translate", "--import", model, "-o", "model.mlir")
    command("itc-opt", "model.mlir", f"--itc-pipeline={options}", "-o", "planned.mlir")
    assert f" {form} :" in Path("planned.mlir").read_text()
    command("itc-translate", "--emit-artifact", "planned.mlir", "-o", "model.itc")
    assert relative_error(model, x=normal(1, 1, 512, 64)) < 0.25
