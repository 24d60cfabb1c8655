"""The wheels and `pip install`, in clean environments. `./dev test-wheels` runs these."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import itc
from driving import EXAMPLES, shell
from manual import ROOT, blocks

# These mounts last for one command, and no other process sees them.
WITHOUT_LLVM = """
    mount -t tmpfs none /usr/lib/llvm-22
    for file in /usr/lib/x86_64-linux-gnu/lib{LLVM,protobuf,zip,z3}.so.*; do
        mount --bind /dev/null "$file"
    done"""
LOCKED_DOWN = """
    mount -t tmpfs -o ro none /sys
    mount -o remount,bind,ro /"""

RUN = """if True:
    import itc, numpy, pickle, sys
    model = pickle.loads(pickle.dumps(itc.load("shapes.itc")))
    logits = model.run({"image": numpy.load("images.npy")})["logits"]
    print(model.target, logits.argmax(1).tolist())"""


def wheel(pattern):
    (path,) = ROOT.glob(f"dist/{pattern}.whl")
    return path


def environment(folder, *requirements):
    """A new virtual environment, and the variables of a user who is in it."""
    shell("/usr/bin/python3", "-m", "venv", folder)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PATH"] = f"{Path(folder).resolve()}/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    if requirements:
        shell("pip", "install", "--quiet", *requirements, env=variables)
    return variables


def isolated(mounts, variables, *command):
    script = f'set -e {mounts}\nexec "$@"'
    unshare = "unshare", "--map-root-user", "--mount"
    return shell(*unshare, "bash", "-c", script, "-", *command, env=variables)


@pytest.fixture
def classes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    images = np.random.default_rng(0).standard_normal((40, 3, 32, 32), np.float32)
    np.save("images.npy", images)
    source, targets = EXAMPLES / "shapes.onnx", ["x86-64", "arm64"]
    model = itc.compile(source, bits=16, target=targets, output="shapes.itc")
    return str(model.run({"image": images})["logits"].argmax(1).tolist())


def check_compiler(run, classes):
    run("itc-translate", "--import", EXAMPLES / "shapes.onnx", "-o", "shapes.mlir")
    assert "mir.conv" in run("itc-opt", "shapes.mlir", "--convert-hir-to-mir")
    run("itc", "compile", EXAMPLES / "shapes.onnx", "-o", "shapes.itc", "--bits", 16)
    assert classes in run("python", "-c", RUN)
    script = (
        f"import itc; print(itc.compile('{EXAMPLES}/shapes.onnx', 'images.npy', ratio=8).report)"
    )
    assert "'ratio': 8.0" in run("python", "-c", script)


def test_the_compiler_needs_no_llvm(classes):
    variables = environment("venv", wheel("itc-*"))
    check_compiler(lambda *command: isolated(WITHOUT_LLVM, variables, *command), classes)


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_the_runtime_is_small_and_portable(machine):
    path = wheel(f"itc_runtime-*-cp311-abi3-*manylinux_2_28_{machine}*")
    with zipfile.ZipFile(path) as archive:
        assert sum(entry.file_size for entry in archive.infolist()) < 2e6
        assert [name for name in archive.namelist() if ".so" in name] == ["itc/_runtime.abi3.so"]


def test_the_runtime_needs_only_numpy(classes):
    variables = environment("venv", wheel("itc_runtime-*x86_64"))
    installed = {line.split("==")[0] for line in shell("pip", "freeze", env=variables).split("\n")}
    assert {name.split(" @")[0] for name in installed} == {"itc-runtime", "numpy", ""}
    assert classes in isolated(WITHOUT_LLVM + LOCKED_DOWN, variables, "python", "-c", RUN)
    for isa in "avx2", "avx-vnni", "avx512-vnni":
        capped = {"ITC_ISA": isa}
        expected = shell(sys.executable, "-c", RUN, env=os.environ | capped)
        assert shell("python", "-c", RUN, env=variables | capped) == expected
    script = "import itc; itc.compile('model.onnx')"
    done = subprocess.run(["python", "-c", script], env=variables, capture_output=True, text=True)
    assert "itc.Error: this is itc-runtime" in done.stderr.replace("._errors", "")


def test_the_runtime_runs_on_arm(classes):
    python = "python3.11-minimal", "libpython3.11-minimal", "libpython3.11-stdlib", "libffi8"
    shell("apt-get", "download", *(f"{package}:arm64" for package in python))
    for package in Path().glob("*.deb"):
        shell("dpkg", "--extract", package, "arm")
    platform = "--platform", "manylinux_2_28_aarch64", "--only-binary", ":all:", "--target", "site"
    variables = environment("venv", *platform, wheel("itc_runtime-*aarch64"))
    variables |= {"PYTHONPATH": "site", "LD_LIBRARY_PATH": "arm/usr/lib/aarch64-linux-gnu"}
    printed = shell("qemu-aarch64", "arm/usr/bin/python3.11", "-c", RUN, env=variables)
    assert printed == f"arm64 {classes}\n"


def run_page_in_clone(page, variables):
    shell("git", "clone", "--quiet", ROOT, "clone")
    script = "".join(text for _, text in blocks(page, "wheels"))
    return shell("bash", "-ec", script, env=variables, cwd="clone")


def test_the_runtime_builds_alone_with_the_systems_compiler(classes):
    prefix = Path("prefix").resolve()
    run_page_in_clone("docs/c.md", os.environ | {"PREFIX": str(prefix)})
    shell("cmake", "-S", EXAMPLES / "c", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}")
    shell("cmake", "--build", "out")
    command = ["out/itc-pipe-static", "shapes.itc", "40", "3", "32", "32"]
    logits = subprocess.check_output(command, input=np.load("images.npy").tobytes())
    assert str(np.frombuffer(logits, np.float32).reshape(40, -1).argmax(1).tolist()) == classes


def test_the_readme_leads_from_nothing_to_a_deployed_classifier(classes):
    variables = environment("venv")
    variables["PATH"] = f"{Path('venv/bin').resolve()}:{os.environ['PATH']}"
    assert "POSITIVE 0.9" in run_page_in_clone("README.md", variables)
    check_compiler(lambda *command: shell(*command, env=variables), classes)
    variables = environment("server", f"{wheel('itc_runtime-*x86_64')}[text]")
    printed = isolated(WITHOUT_LLVM, variables, "itc-classify", "clone/sst2.itc", "A dull film.")
    assert printed.startswith("NEGATIVE 0.9")
