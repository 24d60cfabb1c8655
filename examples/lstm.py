"""Compile an LSTM at 16 and at 8 bits, without data, and hold each to PyTorch's outputs."""

import sys

import torch
from torch import nn

import itc

# The most that any element may differ by, at each width.
MOST_DIFFERENCE = {16: 0.001, 8: 0.02}


class Tracker(nn.Module):
    """Three tracks from each frame of a spectrogram. Its weights are random."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(129, 128, num_layers=2, batch_first=True)
        self.head = nn.Linear(128, 3)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return self.head(self.lstm(frames)[0])


def main() -> int:
    torch.manual_seed(0)
    module, recordings = Tracker(), [torch.randn(1, 50, 129) for _ in range(8)]
    passed = True
    for bits, limit in MOST_DIFFERENCE.items():
        model = itc.compile(module, bits=bits, example_inputs=recordings[0])
        result = itc.validate(
            module, model, recordings, reference="torch", max_abs=limit, min_cosine=0.9999
        )
        print(f"{bits} bits, {model.report['ratio']:.1f}x smaller\n{result}\n")
        passed &= result["passed"]
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
