"""Tells lit where the plugin is."""

from pathlib import Path

import lit.formats

plugin = Path(lit_config.params["plugin"])

config.name = "LeastBits"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(plugin.parent)
config.substitutions.append(("%plugin", str(plugin)))
