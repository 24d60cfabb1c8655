"""The examples that need PyTorch or Ray."""

import ast
import sys
from pathlib import Path

import numpy as np
import torch
import transformers

import itc
from driving import EXAMPLES, shell


def run(example, *arguments):
    return shell(sys.executable, EXAMPLES / example, *arguments)


def test_text_classifier():
    *table, classes = run("text_classifier.py").splitlines()
    assert [line.split(",")[0] for line in table[1:4]] == ["size", "memory", "one sample"]
    assert any(line.startswith("accuracy") for line in table)
    assert [label for label, _ in ast.literal_eval(classes)] == ["POSITIVE", "NEGATIVE"]
    assert Path("sst2.itc").stat().st_size < 40e6


def test_token_classifier():
    """On XLM-RoBERTa's own tokenizer, with a small network of random weights."""
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base")
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.XLMRobertaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    model = transformers.XLMRobertaForTokenClassification(config).eval()
    model.save_pretrained("tagger")
    tokenizer.save_pretrained("tagger")
    assert "▁Berlin\tLABEL_" in run("token_classifier.py", "tagger", EXAMPLES / "reviews.csv")

    tagger = itc.load("tagger.itc")
    assert 100_000 < max(layer["weights"] for layer in tagger.report["layers"]) / 32 < 150_000

    def logits(ids):
        return tagger.run({"input_ids": [ids], "attention_mask": [[1] * len(ids)]})["logits"]

    dropped, kept = tokenizer.convert_tokens_to_ids(["▁Москва", "北京"])
    assert np.array_equal(logits([0, dropped, 2]), logits([0, tokenizer.unk_token_id, 2]))
    assert not np.array_equal(logits([0, kept, 2]), logits([0, tokenizer.unk_token_id, 2]))


def test_lstm():
    assert run("lstm.py").count("passed") == 2


def test_image_classifier():
    scores = ast.literal_eval(run("image_classifier.py").splitlines()[-1])
    assert scores["float_score"] > 0.9
    assert scores["score"] >= scores["float_score"] - 0.01 - 1e-9
    assert itc.load("shapes.itc").report["ratio"] > 6


def test_ray_gives_what_one_process_does():
    images = np.random.default_rng(0).standard_normal((500, 3, 32, 32), np.float32)
    np.save("images.npy", images)
    model = itc.compile(EXAMPLES / "shapes.onnx", images[:64], ratio=6, output="shapes.itc")
    run("ray_scoring.py", "shapes.itc", "images.npy", "scores.npy")
    assert np.array_equal(np.load("scores.npy"), model.run({"image": images})["logits"])
