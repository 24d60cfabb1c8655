"""Images and their labels, from a folder."""

import pathlib

import numpy as np
from PIL import Image, ImageOps

from itc._errors import Error
from itc._model import Path
from itc.hub._texts import Example


def list_images(folder: Path) -> list[Example]:
    """Every image under a folder, labelled with the name of the folder that it is in, if any."""
    root = pathlib.Path(folder)
    suffixes = {
        suffix for suffix, kind in Image.registered_extensions().items() if kind in Image.OPEN
    }
    examples = [
        Example(path, "" if path.parent == root else path.parent.name, str(path))
        for path in sorted(root.rglob("*"))
        # Hidden files are other programs' notes and thumbnails.
        if path.suffix.lower() in suffixes
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(root).parts)
    ]
    if not examples:
        raise Error(f"{root}: expected a folder of images")
    return examples


def open_image(path: pathlib.Path) -> Image.Image:
    """The image as a viewer shows it: upright, in 8-bit RGB, and on white."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise Error(f"{path}: {error}") from None
    # Pillow would clip these, and not scale them.
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
