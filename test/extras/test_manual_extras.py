"""The manual's commands that need PyTorch or the hub."""

import sys
from pathlib import Path

import pytest
import torch

import itc
from driving import EXAMPLES
from manual import pages, run_page


@pytest.mark.parametrize("page", pages("extras"))
def test_the_page_runs(page):
    Path("examples").symlink_to(EXAMPLES)
    Path("itc-hub").write_text(f'#!/bin/sh\nexec {sys.executable} -m itc.hub "$@"')
    Path("itc-hub").chmod(0o755)
    module, example = torch.nn.Sequential(torch.nn.Linear(64, 64)), torch.randn(64, 64)
    loader = torch.utils.data.DataLoader(example, batch_size=8)
    names = {"itc": itc, "torch": torch, "module": module, "example": example, "loader": loader}
    run_page(page, "extras", names)
    assert "model" in names or [*Path().glob("*.itc"), *Path().glob("*.pt2")]
