"""Draw labelled images of simple shapes, as data for the example model."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float64]

SIDE = 32

# Whether a point is inside the shape, which is centred and about 1 in radius.
SHAPES: dict[str, Callable[[Plane, Plane], NDArray[np.bool_]]] = {
    "disc": lambda x, y: np.hypot(x, y) < 1,
    "ring": lambda x, y: abs(np.hypot(x, y) - 0.8) < 0.2,
    "square": lambda x, y: np.maximum(abs(x), abs(y)) < 0.85,
    "frame": lambda x, y: abs(np.maximum(abs(x), abs(y)) - 0.7) < 0.2,
    "diamond": lambda x, y: abs(x) + abs(y) < 1,
    "triangle": lambda x, y: (y < 0.8) & (2 * abs(x) < y + 1),
    "plus": lambda x, y: (np.minimum(abs(x), abs(y)) < 0.25) & (np.hypot(x, y) < 1),
    "cross": lambda x, y: (abs(abs(x) - abs(y)) < 0.35) & (np.hypot(x, y) < 1),
}


def draw(count: int, seed: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Return noisy images of shape (count, 3, SIDE, SIDE), and each one's index in SHAPES."""
    random = np.random.default_rng(seed)
    labels = random.integers(len(SHAPES), size=count)
    images = random.normal(scale=0.25, size=(count, 3, SIDE, SIDE))
    shapes = list(SHAPES.values())
    columns, rows = np.meshgrid(np.arange(SIDE), np.arange(SIDE))
    for image, label in zip(images, labels, strict=True):
        radius = random.uniform(6, 12)
        centre = complex(*random.uniform(radius, SIDE - radius, size=2))
        tilt = np.exp(1j * random.uniform(-0.2, 0.2))
        points = (columns + 1j * rows - centre) * tilt / radius
        background = random.uniform(-1, 0, size=(3, 1, 1))
        contrast = random.uniform(0.3, 1.5, size=(3, 1, 1))
        image += background + contrast * shapes[label](points.real, points.imag)
    return images.astype(np.float32), labels
