"""PyTorch's modules, programs, loaders and tensors."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import itc
from itc._arrays import as_array


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.table, self.dropout, self.head = nn.Embedding(50, 32), nn.Dropout(), nn.Linear(32, 5)

    def forward(self, ids, mask=None):
        states = self.dropout(self.table(ids))
        return {"tags": self.head(states if mask is None else states * mask[..., None])}


def texts(lengths):
    return [{"mask": torch.ones(1, n), "ids": torch.randint(50, (1, n))} for n in lengths]


def test_the_batch_and_the_axes_that_vary_are_free():
    module = Tagger()
    model = itc.compile(module, texts([1, 4, 9]), bits=32)
    assert module.training
    assert module.dropout.training
    assert [spec.name for spec in model.inputs] == ["ids", "mask"]
    feed = {"ids": torch.randint(50, (3, 20)), "mask": torch.rand(3, 20, requires_grad=True)}
    expected = module.eval()(**feed)["tags"].detach()
    np.testing.assert_allclose(model.run(feed)["tags"], expected, atol=1e-5)


def test_other_axes_are_fixed_unless_they_are_asked_for():
    ids = torch.randint(50, (1, 6))
    assert itc.inspect(Tagger(), example_inputs=ids)["inputs"][0]["shape"][1] == 6
    model = itc.compile(Tagger(), example_inputs=(ids,), free_axes={"ids": [-1]}, bits=16)
    assert model.run({"ids": [[1, 2], [3, 4]]})["tags"].shape == (2, 2, 5)


def test_a_model_with_no_batch_keeps_its_shape():
    module = nn.Sequential(nn.Flatten(0), nn.Linear(12, 2))
    assert itc.compile(module, example_inputs=np.ones((3, 4))).inputs[0].shape == (3, 4)


def test_a_loader_brings_its_labels():
    torch.manual_seed(0)
    module = nn.Sequential(nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.Flatten(), nn.Linear(576, 9))
    images = torch.randn(70, 3, 8, 8)
    loader = DataLoader(TensorDataset(images, torch.zeros(70)), batch_size=32)
    model = itc.compile(module, loader, max_error=0.01)
    result = itc.validate(module, model, loader, reference="torch")
    assert result["passed"]
    assert result["samples"] == 70
    expected = module.eval()(images).detach().numpy()
    error = np.linalg.norm(model.run({"input": images})["output_0"] - expected)
    assert result["outputs"]["output_0"]["relative"] == pytest.approx(
        error / np.linalg.norm(expected), rel=1e-3
    )


def test_a_program_is_a_source_and_a_reference():
    (sample,) = texts([7])
    program = torch.export.export(Tagger().eval(), (sample["ids"],), {"mask": sample["mask"]})
    torch.export.save(program, "model.pt2")
    model = itc.compile(program, bits=32)
    for source in program, "model.pt2":
        assert itc.validate(source, model, texts([7, 7]), reference="torch", max_abs=1e-5)["passed"]


def test_unclear_samples_and_modules_are_refused():
    with pytest.raises(itc.Error, match="give samples as dictionaries"):
        itc.compile(Tagger(), [(torch.ones(1, 4), torch.ones(1, 4))])
    with pytest.raises(itc.Error, match="needs calibration data or example_inputs"):
        itc.compile(Tagger())
    with pytest.raises(itc.Error, match="PyTorch cannot export"):
        itc.compile(nn.Linear(3, 3), example_inputs=torch.ones(1, 4))


def test_tensors_are_copied_only_if_their_layout_needs_it():
    tensor = torch.ones(4, 4, requires_grad=True)
    assert as_array(tensor).ctypes.data == tensor.data_ptr()
    assert as_array(tensor.T).flags.c_contiguous
    assert as_array(tensor.bfloat16()).dtype == np.float32
