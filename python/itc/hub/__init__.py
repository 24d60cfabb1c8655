"""From a Hugging Face or timm model to an artifact, in one call. This needs the extra `hub`."""

from itc.hub._pretrained import Result, compile_pretrained
from itc.hub._texts import Columns

__all__ = ["Columns", "Result", "compile_pretrained"]
