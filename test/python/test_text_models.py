"""Vocabulary pruning and pooling."""

from pathlib import Path

import numpy as np
import pytest

import itc
from driving import command, compile_model, write_data, write_model

ENCODER = """(int64[B,S] ids, int64[B,S] attention_mask) => (float[B,S,16] states) {
    e = Gather(T, ids) f = Cast<to=1>(ids) u = Unsqueeze(f, two) states = Add(e, u) }"""


@pytest.fixture
def table(normal):
    return normal(1000, 16)


@pytest.fixture
def encoder(table):
    return write_model(ENCODER, T=table, two=np.int64([2]))


@pytest.fixture
def pruning():
    Path("keep.txt").write_text("\n".join(map(str, range(0, 1000, 10))))
    return ("--keep-tokens", "keep.txt", "--unknown-token", 3)


def test_dropped_tokens_become_unknown_in_the_table_alone(encoder, table, pruning):
    ids = np.int64([[10, 11, 990, 11, 3, 999]])
    feed = {"ids": ids, "attention_mask": np.ones_like(ids)}
    report = compile_model(encoder, *pruning, "--bits", 32, "--calibration", write_data(**feed))
    assert report["layers"][0]["weights"] == 101 * 16
    assert report["original_bytes"] == 4 * table.size
    want = table[[10, 3, 990, 3, 3, 3]] + ids.T
    assert itc.load("model.itc").run(feed)["states"][0] == pytest.approx(want)

    assert report["error"]["value"] == 0
    assert report["pruning"]["dropped_tokens"] == [{"id": 11, "count": 2}, {"id": 999, "count": 1}]
    whole = table[ids[0]] + ids.T
    added = np.linalg.norm(want - whole) / np.linalg.norm(whole)
    assert report["pruning"]["error"]["value"] == pytest.approx(added, rel=1e-3)
    with pytest.raises(itc.Error, match="1000"):
        itc.load("model.itc").run({**feed, "ids": ids + 1})


def test_a_tied_table_is_refused(table, pruning):
    text = """(int64[S] ids) => (float[S,1000] logits) {
        e = Gather(T, ids) head = Transpose(T) logits = MatMul(e, head) }"""
    flags = (write_model(text, T=table), "-o", "model.itc", *pruning)
    assert "tied" in command("itc", "compile", *flags, status=2).stderr


@pytest.mark.parametrize("mode", ["mean", "first", "last"])
@pytest.mark.parametrize("normalize", [(), ("--normalize",)])
def test_pooling_skips_padding(encoder, table, mode, normalize):
    compile_model(encoder, "--bits", 32, "--pool", mode, *normalize)
    ids, mask = np.int64([[1, 2, 3], [4, 5, 0]]), np.int64([[1, 1, 1], [1, 1, 0]])
    texts = [table[row] + row[:, None] for row in (ids[0], ids[1, :2])]
    want = np.stack([{"mean": t.mean(0), "first": t[0], "last": t[-1]}[mode] for t in texts])
    if normalize:
        want /= np.linalg.norm(want, axis=1, keepdims=True)
    got = itc.load("model.itc").run({"ids": ids, "attention_mask": mask})
    assert got == {"sentence_embedding": pytest.approx(want, rel=1e-5)}
