"""Tells lit where the tests and the tools are."""

import os
from pathlib import Path

import lit.formats

root = Path(__file__).parent

config.name = "ITC"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "benchmarks", "python", "unit", "extras", "wheels", "fuzz"]
config.test_source_root = str(root)
config.environment["PATH"] = os.pathsep.join(
    [config.itc_tools, config.llvm_tools, os.environ["PATH"]]
)
config.substitutions += [("%python", config.python), ("%inputs", str(root / "Inputs"))]
config.substitutions.append(("%build", str(Path(config.itc_tools).parent)))
