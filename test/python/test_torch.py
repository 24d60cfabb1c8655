"""Compiles the archives in Inputs/torch, and compares with what PyTorch computed."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import itc
from driving import command, validate, write_data

FIXTURES = Path(__file__).parents[1] / "Inputs" / "torch"
PROGRAMS = sorted(path.name for path in FIXTURES.glob("*.pt2") if path.stem != "entries")


def output_of(name, *arguments):
    return command(name, *arguments).stdout


def refusal(model, *flags):
    message = command("itc", "compile", model, "-o", "refused.itc", *flags, status=2).stderr
    assert model.name in message
    return message


def compiled(model, folder, *flags):
    output_of("itc", "compile", model, "-o", folder / "model.itc", "--bits", "32", *flags)
    return itc.load(folder / "model.itc")


def recorded(name, prefix):
    arrays = np.load(FIXTURES / f"{name.split('.')[0]}.npz")
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def assert_matches_pytorch(model, name):
    found, expected = model.run(recorded(name, "in.")), recorded(name, "out.")
    assert list(found) == list(expected)
    for key, value in expected.items():
        np.testing.assert_allclose(found[key], value, 1e-4, 1e-5, err_msg=key, strict=True)


def edited(folder, edit):
    """A copy of weights.pt2, after `edit` has changed the dictionary of its entries."""
    with zipfile.ZipFile(FIXTURES / "weights.pt2") as source:
        entries = {name.split("/", 1)[1]: source.read(name) for name in source.namelist()}
    edit(entries)
    with zipfile.ZipFile(folder / "edited.pt2", "w") as target:
        for name, content in entries.items():
            target.writestr(f"archive/{name}", content)
    return folder / "edited.pt2"


def replacing(name, old, new):
    return lambda entries: entries.update({name: entries[name].replace(old, new)})


@pytest.mark.parametrize("name", PROGRAMS)
def test_matches_pytorch(name, tmp_path):
    assert_matches_pytorch(compiled(FIXTURES / name, tmp_path), name)


@pytest.mark.parametrize("name", ["encoder.pt2", "encoder.core.pt2"])
def test_attention_and_norms_are_recognized(name, tmp_path):
    output_of("itc-translate", "--import", FIXTURES / name, "-o", tmp_path / "model.mlir")
    text = (tmp_path / "model.mlir").read_text()
    counts = [text.count(f"hir.{op} ") for op in ("attention", "norm", "softmax", "gather")]
    assert counts == [1, 2, 0, 0]


def test_names_come_from_the_module():
    report = json.loads(output_of("itc", "inspect", FIXTURES / "encoder.pt2", "--json"))
    assert [entry["name"] for entry in report["inputs"]] == ["tokenIds", "mask"]
    assert report["inputs"][0]["shape"] == report["inputs"][1]["shape"]
    assert [layer["name"] for layer in report["layers"]] == [
        "embedding",
        "blocks.0.self_attn",
        "blocks.0.self_attn_1",
        "blocks.0.linear1",
        "blocks.0.linear2",
        "head",
    ]


def test_recurrent_layers_are_numbered_in_a_stack_only():
    report = json.loads(output_of("itc", "inspect", FIXTURES / "recurrent.pt2", "--json"))
    assert {"lstm.state_l1_reverse", "gru.input"} <= {layer["name"] for layer in report["layers"]}


def test_shape_fixes_a_dimension_in_every_input(tmp_path):
    model = compiled(FIXTURES / "encoder.pt2", tmp_path, "--shape", "mask=3x4")
    assert_matches_pytorch(model, "encoder")
    report = json.loads(output_of("itc", "inspect", tmp_path / "model.itc", "--json"))
    assert [entry["shape"] for entry in report["inputs"]] == [[3, 4], [3, 4]]


def test_sizes_run_from_1_to_their_exported_limit(tmp_path):
    model = compiled(FIXTURES / "encoder.pt2", tmp_path)

    def run(length):
        ones = np.ones((1, length), np.int64)
        return model.run({"tokenIds": ones, "mask": ones})["output_0"]

    assert run(1).shape == (1, 1, 40)
    with pytest.raises(itc.Error, match="17, but can be at most 16"):
        run(17)


def test_derived_size_is_checked(tmp_path):
    model = compiled(FIXTURES / "entries.pt2", tmp_path, "--entry", "derived")
    x, y = np.arange(7, dtype=np.float32), np.ones(3, np.float32)
    assert model.run({"x": x, "y": y})["output_0"].tolist() == [2, 4, 6]
    with pytest.raises(itc.Error, match="must equal"):
        model.run({"x": x[:6], "y": y})


def test_entry_picks_a_program(tmp_path):
    model = compiled(FIXTURES / "entries.pt2", tmp_path, "--entry", "total")
    feeds = {"x": np.ones(5, np.float32), "y": np.arange(2, dtype=np.float32)}
    assert model.run(feeds)["output_0"].tolist() == [5, 6]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--entry to name one of the programs [derived, stateful, total, training,"),
        (["--entry", "other"], "but found 'other'"),
        (["--entry", "stateful"], "the model changes 'state'"),
        (["--entry", "training"], "call eval()"),
        (["--entry", "unsupported"], "aten.lgamma.default (node 'lgamma'), aten.rand_like.default"),
    ],
)
def test_programs_are_refused_by_name(flags, message):
    assert message in refusal(FIXTURES / "entries.pt2", *flags)


def test_misaligned_entries_are_read(tmp_path):
    assert_matches_pytorch(compiled(edited(tmp_path, lambda _: None), tmp_path), "weights")


CONFIG, PROGRAM = "data/weights/model_weights_config.json", "models/model.json"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda entries: entries.update({"data/weights/model.pt": b""}), "torch.export.load(OLD)"),
        (lambda entries: entries.update({"data.pkl": b""}), "torch.save or torch.jit.save"),
        (lambda entries: entries.pop("archive_format"), "another kind of ZIP file"),
        (lambda entries: entries.pop(PROGRAM), "AOTInductor"),
        (lambda entries: entries.pop("data/weights/weight_0"), "lacks the entry"),
        (lambda entries: entries.update({"data/weights/weight_0": b""}), "were not saved"),
        (lambda entries: entries.update({"data/weights/weight_0": bytes(8)}), "does not fit"),
        (replacing("byteorder", b"little", b"big"), "big-endian"),
        (replacing(CONFIG, b'"use_pickle": false', b'"use_pickle": true'), "is pickled"),
        (replacing(CONFIG, b'"dtype": 13', b'"dtype": 10'), "weight 'brain': complex"),
        (replacing(PROGRAM, b'"major": 8', b'"major": 9'), "version 8 of the program's schema"),
        (replacing(PROGRAM, b'"nodes"', b'"knots"'), "malformed"),
        (
            replacing(PROGRAM, b'"name": "other"', b'"name": "else"'),
            "expected the argument 'other'",
        ),
    ],
)
def test_archives_are_refused_by_name(edit, message, tmp_path):
    assert message in refusal(edited(tmp_path, edit))


def test_damage_is_found(tmp_path):
    content, model = (FIXTURES / "weights.pt2").read_bytes(), tmp_path / "damaged.pt2"
    model.write_bytes(content[: len(content) // 2])
    assert "no complete ZIP file" in refusal(model)

    with zipfile.ZipFile(FIXTURES / "weights.pt2") as archive:
        weight = archive.read("weights/data/weights/weight_0")
    model.write_bytes(content.replace(weight, weight[::-1]))
    assert "weight_0 is damaged" in refusal(model)


def test_tensors_are_compared_under_their_nodes_names():
    model = FIXTURES / "encoder.pt2"
    np.savez("data.npz", **recorded("encoder", "in."))
    output_of("itc", "compile", model, "-o", "model.itc", "--bits", 8)
    validate(model, "model.itc", "--data", "data.npz", "--report", "report", "--max-error", 1)
    result = json.loads(Path("report/model_comparison_result.json").read_text())["main"]
    assert 100 < result["intermediate_tensors"]["linear"]["snr"] < 1e6
    assert all(name.endswith("weight") for name in result["constant_tensors"])


def test_each_entry_gets_a_section():
    model = FIXTURES / "entries.pt2"
    for entry, lengths in ("derived", (7, 3)), ("total", (5, 2)):
        data = write_data(x=np.ones(lengths[0], np.float32), y=np.ones(lengths[1], np.float32))
        validate(model, model, "--data", data, "--entry", entry, "--report", "report")
    result = json.loads(Path("report/entries_comparison_result.json").read_text())
    assert [key for key in result if "size" not in key] == ["derived", "total"]
    assert Path("report/entries_total_graph.json").exists()


def test_one_run_gives_each_entry_with_data_its_section():
    model = FIXTURES / "entries.pt2"
    Path("data").mkdir()
    Path("artifacts").mkdir()
    for entry, lengths in ("derived", (7, 3)), ("total", (5, 2)):
        x, y = (np.ones(length, np.float32) for length in lengths)
        write_data(f"data/{entry}.npz", x=x, y=y)
        command(
            "itc", "compile", model, "--entry", entry, "--bits", 32, "-o", f"artifacts/{entry}.itc"
        )
    report = validate(model, model, "--data", "data", "--report", "report")
    assert list(report["entries"]) == ["derived", "total"]
    result = json.loads(Path("report/entries_comparison_result.json").read_text())
    assert [key for key in result if "size" not in key] == ["derived", "total"]
    assert (
        "entry point total"
        in command("itc", "validate", model, "artifacts", "--data", "data").stdout
    )
    failures = validate(model, "artifacts", "--data", "data", "--min-cosine", 2, status=1)[
        "failures"
    ]
    assert [failure.split(":")[0] for failure in failures] == ["derived", "total"]
