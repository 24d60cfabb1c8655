"""Train the example classifier and write it to shapes.onnx, beside this file. Needs PyTorch."""

from collections import OrderedDict
from pathlib import Path

import torch
from torch import nn

import shapes

STEPS = 600
BATCH = 32


def make_model() -> nn.Module:
    """Two convolutions and a linear head, with about 28,000 weights."""
    return nn.Sequential(
        OrderedDict(
            conv1=nn.Conv2d(3, 32, 3, padding=1, bias=False),
            norm1=nn.BatchNorm2d(32),
            relu1=nn.ReLU(),
            pool1=nn.MaxPool2d(2),
            conv2=nn.Conv2d(32, 64, 3, padding=1, bias=False),
            norm2=nn.BatchNorm2d(64),
            relu2=nn.ReLU(),
            pool2=nn.AdaptiveAvgPool2d(4),
            flatten=nn.Flatten(),
            head=nn.Linear(64 * 4 * 4, len(shapes.SHAPES)),
        )
    )


def train(model: nn.Module) -> None:
    """Fit the model to fresh images at every step."""
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=0.01, total_steps=STEPS)
    for step in range(STEPS):
        # The demo's seeds are below these, so it never sees a training image.
        images, labels = map(torch.from_numpy, shapes.draw(BATCH, seed=1000 + step))
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
        schedule.step()


def main() -> None:
    torch.manual_seed(0)
    model = make_model()
    train(model)
    images, labels = map(torch.from_numpy, shapes.draw(1000, seed=0))
    with torch.no_grad():
        print(f"accuracy: {(model.eval()(images).argmax(1) == labels).float().mean():.1%}")
    torch.onnx.export(
        model,
        (images[:2],),
        Path(__file__).with_name("shapes.onnx"),
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": {0: "batch"}, "logits": {0: "batch"}},
        opset_version=17,
        do_constant_folding=False,  # Leaves the batch norms for ITC to fold.
        dynamo=False,
    )


if __name__ == "__main__":
    main()
