"""Artifacts of each format version still open, whole. Never replace one of these files."""

import json
from pathlib import Path

import numpy as np
import pytest

import itc
from driving import command

STORED = Path(__file__).parents[1] / "Inputs" / "stored"


@pytest.mark.parametrize("isa", ["avx2", "avx-vnni", "avx512-vnni"])
def test_format_1_gives_its_recorded_results(isa, monkeypatch):
    monkeypatch.setenv("ITC_ISA", isa)
    recorded = np.load(STORED / "format-1.npz")
    found = itc.load(STORED / "format-1.itc").run({"image": recorded["image"]})["logits"]
    np.testing.assert_allclose(found, recorded["logits"], atol=0.02)


def test_format_1_still_describes_itself():
    report = json.loads(command("itc", "inspect", STORED / "format-1.itc", "--json").stdout)
    assert [layer["op"] for layer in report["layers"]] == ["conv", "conv", "matmul"]
    assert "--ratio 8" in command("itc", "inspect", STORED / "format-1.itc").stdout
