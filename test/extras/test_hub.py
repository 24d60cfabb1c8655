"""`itc-hub`, on small models in local folders."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sentence_transformers
import timm
import torch
import transformers
from PIL import Image
from sentence_transformers.sentence_transformer import modules

import itc
from driving import EXAMPLES
from itc.hub import compile_pretrained
from itc.text import TextModel

REVIEWS = EXAMPLES / "reviews.csv"
TEXTS = ["A fine film, though far too long for its story.", "No."]
SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def save_bert(architecture, **settings):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    model = architecture(transformers.BertConfig(intermediate_size=64, **SIZES, **settings)).eval()
    model.save_pretrained("bert")
    tokenizer.save_pretrained("bert")
    return model, tokenizer


def test_the_command_compiles_a_classifier_of_pairs():
    labels = {0: "Same", 1: "other"}
    model, tokenizer = save_bert(transformers.BertForSequenceClassification, id2label=labels)
    rows = [{"sentence1": f"text {n}", "sentence2": "more " * n, "label": "same"} for n in range(9)]
    Path("pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arguments = "bert --data pairs.jsonl --bits 32 -o pairs.itc --json"
    command = [sys.executable, "-m", "itc.hub", *arguments.split()]
    result = json.loads(subprocess.check_output(command))
    assert result["validate"]["samples"] == 3
    assert result["validate"]["accuracy"]["difference"] == 0
    expected = model(**tokenizer(*TEXTS, return_tensors="pt")).logits.detach()
    found = TextModel(itc.load("pairs.itc")).run([tuple(TEXTS)])["logits"]
    np.testing.assert_allclose(found, expected, atol=1e-6)

    Path("pairs.jsonl").write_text("\n".join(map(json.dumps, rows)).replace("same", "maybe"))
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "a name such as 'Same', but found 'maybe'" in done.stderr


@pytest.mark.parametrize("modes", [["cls", "max", "lasttoken"], ["weightedmean", "mean"]])
def test_an_embedder_has_its_own_pooling_and_length(modes):
    save_bert(transformers.BertModel)
    parts = [modules.Transformer("bert", max_seq_length=8), modules.Pooling(32, pooling_mode=modes)]
    parts += [modules.Dense(32 * len(modes), 16), modules.Normalize()]
    embedder = sentence_transformers.SentenceTransformer(modules=parts, device="cpu")
    embedder.save("embedder")
    found = TextModel(compile_pretrained("embedder", bits=32).model).run(TEXTS)
    np.testing.assert_allclose(found["sentence_embedding"], embedder.encode(TEXTS), atol=1e-5)


def test_an_artifact_for_another_processor_is_written_and_described():
    save_bert(transformers.BertForSequenceClassification)
    with pytest.warns(UserWarning, match="not compared with PyTorch"):
        result = compile_pretrained("bert", bits=16, target="arm64", output="arm.itc")
    assert itc.inspect("arm.itc")["targets"] == ["arm64"]
    assert result.as_json()["validate"] is None
    assert "arm64" in str(result)


def test_a_corpus_gives_the_tokens_to_keep():
    save_bert(transformers.BertForQuestionAnswering)
    result = compile_pretrained("bert", REVIEWS, keep_corpus=REVIEWS, bits=32)
    assert 200 < result.model.report["pruning"]["kept_tokens"] < 400
    assert [each["max_abs"] < 1e-5 for each in result.validation["outputs"].values()] == [True] * 2


@pytest.fixture
def images():
    random = np.random.default_rng(0)
    for index in range(12):
        folder = Path("images", "cat" if index % 2 else "dog")
        folder.mkdir(parents=True, exist_ok=True)
        pixels = random.integers(256, size=(40 + index, 50, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(folder / f"{index}.png")
    return "images"


def test_a_vision_model_has_its_own_preprocessing(images):
    labels = {0: "cat", 1: "dog"}
    config = transformers.ViTConfig(image_size=32, intermediate_size=64, id2label=labels, **SIZES)
    transformers.ViTForImageClassification(config).save_pretrained("vit")
    transformers.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained("vit")
    result = compile_pretrained("vit", images, bits=32)
    assert result.model.inputs[0].shape[1:] == (3, 32, 32)
    assert result.validation["outputs"]["logits"]["max_abs"] < 1e-5
    assert json.loads(result.model.attachments["preprocessor_config.json"])["size"]["width"] == 32
    assert "accuracy" in str(result)


def test_a_timm_model_comes_by_name_or_from_a_folder(images):
    name = "resnet18.a1_in1k"
    timm.models._hub.save_for_hf(timm.create_model(name, pretrained=True), "local")
    with pytest.warns(UserWarning, match="accuracy is not measured"):
        results = [
            compile_pretrained(each, images, bits=16, target="host") for each in (name, "local")
        ]
    errors = [result.validation["outputs"]["logits"]["kl"] for result in results]
    assert errors[0] == errors[1] < 1e-4
    assert (
        json.loads(results[0].model.attachments["config.json"])["pretrained_cfg"]["crop_pct"]
        == 0.95
    )
