"""The commands and the Python that the manual shows.

A block runs in the quick suite, unless a comment such as `<!-- suite: extras -->` comes before it.
"""

import os
import re
import sys
from pathlib import Path

from driving import BIN, shell

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^(?:<!-- suite: (\w+) -->\n)?```(sh|python)\n(.*?)^```", re.M | re.S)


def blocks(page, suite):
    found = BLOCK.findall((ROOT / page).read_text())
    return [(language, text) for marked, language, text in found if (marked or "quick") == suite]


def pages(suite):
    paths = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return [str(path.relative_to(ROOT)) for path in paths if blocks(path, suite)]


def run_page(page, suite, names):
    """Run a page's blocks in turn, in the current folder, and return what the commands print."""
    path = os.pathsep.join(map(str, (Path.cwd(), BIN, Path(sys.executable).parent, os.defpath)))
    printed = ""
    for language, text in blocks(page, suite):
        if language == "sh":
            printed += shell("bash", "-ec", text, env=os.environ | {"PATH": path})
        else:
            exec(compile(text, page, "exec"), names)
    return printed
