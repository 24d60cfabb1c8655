"""What `cmake --install` gives, used from outside the tree after it has been moved."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import itc
from driving import BIN, EXAMPLES, compile_model, shell, write_model


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    shell("cmake", "--install", BIN.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def build(example, prefix):
    shutil.copytree(EXAMPLES / example, "source")
    shell("cmake", "-GNinja", "-Ssource", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}")
    shell("cmake", "--build", "out")


@pytest.fixture
def check_program(normal):
    text = "(float[B,40] x) => (float[B,7] y) { y = MatMul(x, W) }"
    compile_model(write_model(text, W=normal(40, 7)), "--bits", 8, "--target", "host")
    x = normal(3, 40)

    def check(program):
        found = subprocess.check_output([program, "model.itc", "3", "40"], input=x.tobytes())
        assert found == itc.load("model.itc").run({"x": x})["y"].tobytes()

    return check


def test_a_c_project_finds_both_libraries(prefix, check_program):
    build("c", prefix)
    check_program("out/itc-pipe")
    check_program("out/itc-pipe-static")
    assert "libitc_runtime" not in shell("ldd", "out/itc-pipe-static")
    assert "LLVM" not in shell("ldd", "out/itc-pipe")


@pytest.mark.parametrize("static", [[], ["--static"]])
def test_pkg_config_gives_the_flags(prefix, check_program, monkeypatch, static):
    (file,) = prefix.rglob("itc-runtime.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(file.parent))
    monkeypatch.setenv("LD_LIBRARY_PATH", "" if static else str(file.parents[1]))
    flags = shell("pkg-config", "--cflags", "--libs", *static, "itc-runtime").split()
    shell("gcc", EXAMPLES / "c/pipe.c", "-o", "pipe", *flags, *static)
    check_program("./pipe")


def test_a_plugin_builds_and_passes_its_lit_test(prefix):
    build("plugin", prefix)
    assert "100% tests passed" in shell("ctest", "--test-dir", "out", "--output-on-failure")


def test_the_walk_through_itc_opt_changes_one_layer(prefix, monkeypatch):
    monkeypatch.setenv("PATH", f"{prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}")
    shell(EXAMPLES / "edit_precision.sh")
    first, *others = itc.load("shapes.itc").report["layers"]
    assert (first["bits"], first["reason"]) == (16, "edited by hand")
    assert [layer["bits"] <= 8 for layer in others] == [True, True]
