"""The tests that need PyTorch, Hugging Face's hub or Ray. `./dev test-extras` runs them."""

import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
