"""Train a small classifier in PyTorch, and compile it as small as one point of accuracy allows."""

import torch
from torch.utils.data import DataLoader, TensorDataset

import itc
import shapes
import train_shapes


def dataset(count: int, seed: int) -> TensorDataset:
    return TensorDataset(*map(torch.from_numpy, shapes.draw(count, seed)))


def main() -> None:
    torch.manual_seed(0)
    module = train_shapes.make_model()
    train_shapes.train(module)
    images, labels = dataset(2000, seed=2).tensors

    def accuracy(model: itc.Model) -> float:
        logits = model.run({"input": images})["output_0"]
        return float((logits.argmax(1) == labels.numpy()).mean())

    loader = DataLoader(dataset(256, seed=1), batch_size=32)
    model = itc.compile(module, loader, metric="kl", evaluate=accuracy, max_drop=0.01)
    model.save("shapes.itc")
    print(itc.inspect(model))
    print(model.report["evaluation"])


if __name__ == "__main__":
    main()
