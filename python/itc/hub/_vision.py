"""Image models, from timm and from `transformers`."""

import json
import pathlib
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import timm
import torch
from PIL import Image

from itc._arrays import Feed, as_array
from itc._errors import Error
from itc._model import Path
from itc.hub._images import list_images, open_image
from itc.hub._task import Example, Task, load_pretrained
from itc.hub._texts import Columns


class _Outputs(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixel_values: torch.Tensor) -> dict[str, torch.Tensor]:
        result = self.model(pixel_values)
        if isinstance(result, torch.Tensor):
            return {"logits" if self.model.num_classes else "embedding": result}
        if "logits" not in result:
            return {name: value for name, value in result.items() if torch.is_tensor(value)}
        return {name: result[name] for name in ("logits", "pred_boxes") if name in result}


class _ImageTask(Task):
    def __init__(self, model: Any, prepare: Callable[[Image.Image], Any]) -> None:
        self.module, self.prepare = _Outputs(model).eval(), prepare
        self.placeholder = Example(None)

    def name_classes(self, names: Sequence[str]) -> None:
        """A class of ImageNet goes by each of its words, and by its WordNet id."""
        self.classes = [[name, *name.split(", ")] for name in names]
        if len(names) == 1000:
            synsets = timm.data.ImageNetInfo().label_names()
            self.classes = [[*each, id] for each, id in zip(self.classes, synsets, strict=True)]

    def read(self, path: Path, columns: Columns, encoding: str | None) -> list[Example]:
        return list_images(path)

    def feed_of(self, batch: Sequence[Example]) -> Feed:
        images = (
            open_image(each.content) if each.content else Image.new("RGB", (256, 256))
            for each in batch
        )
        return {"pixel_values": np.stack([as_array(self.prepare(image)) for image in images])}

    def classes_of(self, examples: Sequence[Example]) -> list[int] | None:
        # Folders are as often albums as classes.
        try:
            return super().classes_of(examples)
        except Error as error:
            warnings.warn(f"accuracy is not measured: {error}", stacklevel=2)
            return None


class TimmTask(_ImageTask):
    def __init__(self, name: str, folder: pathlib.Path) -> None:
        try:
            model = timm.create_model(name, pretrained=True)
        except RuntimeError as error:
            raise Error(f"{name}: {error}") from error
        preprocessing = timm.data.resolve_model_data_config(model)
        super().__init__(model, timm.data.create_transform(**preprocessing))
        names = model.pretrained_cfg.get("label_names")
        if not names and model.num_classes == 1000:
            names = list(timm.data.ImageNetInfo().label_descriptions())
        names = names or list(map(str, range(model.num_classes)))
        self.name_classes(names)
        config = {"pretrained_cfg": preprocessing, "id2label": dict(enumerate(names))}
        self.attachments = [folder / "config.json"]
        self.attachments[0].write_text(json.dumps(config))


class VisionTask(_ImageTask):
    def __init__(self, name: str, folder: pathlib.Path) -> None:
        import transformers

        model = load_pretrained(name)
        if model.main_input_name != "pixel_values":
            raise Error(f"{name} takes neither text nor images; give its module to itc.compile")
        processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
        super().__init__(model, lambda image: processor(image, return_tensors="pt").pixel_values[0])
        if type(model).__name__.endswith("ForImageClassification"):
            self.name_classes([name for _, name in sorted(model.config.id2label.items())])
        self.attachments = [folder / "config.json", folder / "preprocessor_config.json"]
        model.config.to_json_file(self.attachments[0], use_diff=False)
        processor.to_json_file(self.attachments[1])
