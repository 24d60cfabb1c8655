"""The files that the benchmark keeps for one model."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Feed = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Workspace:
    """A folder with a float model, its samples and its peers."""

    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "model.onnx"

    @property
    def reference(self) -> Path:
        """PyTorch's outputs for the test samples. Written last, it marks a complete export."""
        return self.folder / "reference.npy"

    @property
    def metric(self) -> str:
        """Logits are judged by "kl", and other outputs by "relative"."""
        return (self.folder / "metric").read_text()

    def peers(self, form: str = "") -> list[Path]:
        """The peers with `form` in their name, OpenVINO's first."""
        paths = sorted((self.folder / "peers").iterdir())
        return [path for path in paths if form in path.stem and path.suffix in (".onnx", ".xml")]

    def write(self, part: str, feeds: Iterable[tuple[str, Feed]]) -> None:
        """Save named samples as a part, such as "calibration", "test" or "timing"."""
        (self.folder / part).mkdir(parents=True, exist_ok=True)
        for name, feed in feeds:
            np.savez(self.folder / part / f"{name}.npz", allow_pickle=False, **feed)

    def read(self, part: str) -> dict[str, Feed]:
        """Load a part's samples, in name order."""
        files = sorted((self.folder / part).glob("*.npz"))
        return {file.stem: dict(np.load(file)) for file in files}
