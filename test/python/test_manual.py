"""The manual's commands run, on small models that have the names which it uses."""

import re
from pathlib import Path

import numpy as np
import pytest

import itc
from driving import write_data, write_model
from manual import ROOT, pages, run_page

INPUTS = "(int64[B,S] input_ids, int64[B,S] attention_mask)"
STATES = """e = Gather(E, input_ids) m = Cast<to=1>(attention_mask) u = Unsqueeze(m, Last)
    p = MatMul(e, H) states = Mul(p, u)"""


@pytest.fixture
def names(normal):
    ids = np.random.default_rng(0).integers(500, size=(64, 6))
    mask = np.ones_like(ids)
    weights = {"E": normal(500, 64), "H": normal(64, 64) / 8, "Last": [2]}
    write_model(f"{INPUTS} => (float[B,S,64] states) {{ {STATES} }}", "encoder.onnx", **weights)
    head = "t = ReduceMean<axes=[1], keepdims=0>(states) logits = MatMul(t, O)"
    text = f"{INPUTS} => (float[B,3] logits) {{ {STATES} {head} }}"
    write_model(text, O=normal(64, 3) / 4, **weights)
    text = """(float[1,8] x, float[1,8] state) => (float[1,8] y, float[1,8] stateN) {
        s = Add(x, state) y = MatMul(s, W) stateN = Tanh(y) }"""
    write_model(text, "vad.onnx", W=normal(8, 8) / 4)
    for folder in "data", "test", "texts", "recordings":
        Path(folder).mkdir()
    for file in "samples", "test", "data/0", "test/0", "texts/0":
        write_data(f"{file}.npz", input_ids=ids, attention_mask=mask)
    for index in range(4):
        write_data(f"recordings/{index}.npz", x=normal(9, 8))
    Path("keep.txt").write_text(" ".join(map(str, range(400))))
    feeds = [{"input_ids": row[None], "attention_mask": mask[:1]} for row in ids]
    model = itc.compile("model.onnx", bits=8, target="host", output="model.itc")
    labels = model.run({"input_ids": ids, "attention_mask": mask})["logits"].argmax(-1)
    return {"itc": itc, "np": np, "ids": ids, "mask": mask, "feeds": feeds, "labels": labels}


@pytest.mark.parametrize("page", pages("quick"))
def test_the_page_runs_and_leaves_sound_artifacts(page, names):
    run_page(page, "quick", names)
    for artifact in Path().glob("*.itc"):
        assert itc.load(artifact).report["layers"]


def test_links_lead_somewhere():
    for page in ROOT / "README.md", *ROOT.glob("docs/*.md"):
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page}: {file}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles
                ]
