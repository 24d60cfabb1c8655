"""Export pretrained models to ONNX, with samples to calibrate, test and time them on."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import timm
import torch
import transformers
from PIL import Image

from workspace import Feed, Workspace


@dataclass
class Case:
    """A model with one output. No sample is in both `calibration` and `test`."""

    module: torch.nn.Module
    output: str
    free_axes: dict[int, str]
    calibration: list[Feed]
    test: list[Feed]
    timing: dict[str, Feed]
    news: Sequence[Feed] = ()


class FirstOutput(torch.nn.Module):
    """A Hugging Face model of one input."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.model(x)[0]


class TextModel(torch.nn.Module):
    """An encoder that gives logits, or else the normalized mean of its tokens' states."""

    def __init__(self, encoder: torch.nn.Module, pooled: bool) -> None:
        super().__init__()
        self.encoder, self.pooled = encoder, pooled

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        result = self.encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
        if not self.pooled:
            return result
        mask = attention_mask.unsqueeze(-1).to(result.dtype)
        return torch.nn.functional.normalize((result * mask).sum(1) / mask.sum(1), dim=-1)


def read_table(path: Path) -> list[list[str]]:
    """The rows of a .csv file, or those of a .tsv file after its header."""
    with path.open(newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            return list(csv.reader(file))
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def text_case(
    name: str, module: TextModel, data: Path, calibration: list[str], test: list[str]
) -> Case:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def encode(texts: list[str], limit: int = 128) -> Feed:
        batch = tokenizer(texts, padding=True, truncation=True, max_length=limit)
        return {key: np.array(batch[key], np.int64) for key in ("input_ids", "attention_mask")}

    news = [f"{title} {body}" for _, title, body in read_table(data / "agnews/test.csv")[:200]]
    return Case(
        module,
        output="embedding" if module.pooled else "logits",
        free_axes={0: "batch", 1: "sequence"},
        calibration=[encode([text]) for text in calibration],
        test=[encode([text]) for text in test],
        timing={
            "16 tokens": encode(news[:1], limit=16),
            "128 tokens": encode([" ".join(news)]),
            "16 texts": encode(news[:16]),
        },
        news=[encode([text]) for text in news],
    )


def text_classifier(name: str, data: Path) -> Case:
    encoder = transformers.AutoModelForSequenceClassification.from_pretrained(
        name, attn_implementation="eager"
    )
    calibration = [row[0] for row in read_table(data / "sst2/train.tsv")[:512]]
    test = [row[0] for row in read_table(data / "sst2/dev.tsv")]
    return text_case(name, TextModel(encoder, pooled=False), data, calibration, test)


def sentence_embedder(name: str, data: Path) -> Case:
    encoder = transformers.AutoModel.from_pretrained(
        name, attn_implementation="eager", add_pooling_layer=False
    )
    pairs = read_table(data / "stsb/dev.csv")
    calibration = [pair[0] for pair in pairs[0::3]]
    test = [text for pair in pairs[1::3] for text in pair[:2] if text not in calibration]
    return text_case(name, TextModel(encoder, pooled=True), data, calibration, test)


def read_photo(path: Path) -> Feed:
    """One image, normalized as ImageNet's classifiers expect."""
    pixels = np.asarray(Image.open(path).convert("RGB")) / 255
    pixels = (pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return {"x": np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)}


def read_photos(data: Path, part: str) -> list[Feed]:
    rows = read_table(data / "photos/labels.tsv")
    return [read_photo(data / "photos" / row[0]) for row in rows if row[2] == part]


def image_classifier(name: str, data: Path) -> Case:
    calibration, test = read_photos(data, "calibration"), read_photos(data, "test")
    timing = {"1 image": test[0], "8 images": {"x": np.concatenate([f["x"] for f in test[:8]])}}
    module = timm.create_model(name, pretrained=True)
    return Case(module, "logits", {0: "batch", 2: "height", 3: "width"}, calibration, test, timing)


def vision_transformer(name: str, data: Path) -> Case:
    """On fewer photos, since one takes ten times as long as in the CNNs."""
    calibration, test = read_photos(data, "calibration")[:64], read_photos(data, "test")[:64]
    module = FirstOutput(transformers.AutoModelForImageClassification.from_pretrained(name))
    return Case(module, "logits", {0: "batch"}, calibration, test, {"1 image": test[0]})


def speech_encoder(name: str, data: Path) -> Case:
    extract = transformers.AutoFeatureExtractor.from_pretrained(name)
    feeds = [
        {
            "x": extract(
                soundfile.read(path)[0], sampling_rate=16000, return_tensors="np"
            ).input_features
        }
        for path in sorted(data.glob("speech/*.flac"))
    ]
    module = FirstOutput(transformers.AutoModel.from_pretrained(name).encoder)
    return Case(module, "states", {0: "batch"}, feeds[8:], feeds[:8], {"30 seconds": feeds[0]})


CASES: dict[str, Callable[[Path], Case]] = {
    "distilbert": partial(
        text_classifier, "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    ),
    "minilm": partial(sentence_embedder, "sentence-transformers/all-MiniLM-L6-v2"),
    "resnet18": partial(image_classifier, "resnet18.a1_in1k"),
    "resnet50": partial(image_classifier, "resnet50.a1_in1k"),
    "mobilenetv2": partial(image_classifier, "mobilenetv2_100.ra_in1k"),
    "vit": partial(vision_transformer, "google/vit-base-patch16-224"),
    "whisper": partial(speech_encoder, "openai/whisper-tiny"),
}


def export(name: str, data: Path, workspace: Workspace) -> None:
    """Fill the workspace with one of CASES."""
    if name not in CASES:
        raise SystemExit(f"expected one of {', '.join(CASES)}, but found {name!r}")
    case = CASES[name](data)
    module = case.module.eval()
    for part, feeds in (
        ("calibration", case.calibration),
        ("test", case.test),
        ("news", case.news),
    ):
        workspace.write(part, ((f"{index:05}", feed) for index, feed in enumerate(feeds)))
    workspace.write("timing", case.timing.items())
    (workspace.folder / "metric").write_text("kl" if case.output == "logits" else "relative")

    # Tracing a batch of one would fix that size in places.
    example = {key: torch.from_numpy(value.repeat(2, 0)) for key, value in case.test[0].items()}
    torch.onnx.export(
        module,
        tuple(example.values()),
        workspace.model,
        input_names=list(example),
        output_names=[case.output],
        dynamic_axes=dict.fromkeys(example, case.free_axes),
        opset_version=17,
        dynamo=False,
    )
    with torch.no_grad():
        outputs = [module(*map(torch.from_numpy, feed.values())) for feed in case.test]
    np.save(workspace.reference, torch.cat(outputs).numpy())
