"""One model under many threads, many calls and many loads."""

import mmap
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import itc
from driving import write_model


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


def count(what):
    return len(list(Path("/proc/self", what).iterdir()))


@pytest.fixture(scope="module")
def artifact(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("load"), np.random.default_rng(0)
    text = """(float[B,S,16] x) => (float[B,S,3] y) {
        h = MatMul(x, H) r = Relu(h) n = Softmax(r) y = MatMul(n, O) }"""
    weights = {"H": (16, 256), "O": (256, 3)}
    weights = {name: random.standard_normal(shape, np.float32) for name, shape in weights.items()}
    model = write_model(text, folder / "model.onnx", **weights)
    data = random.standard_normal((64, 8, 16), np.float32)
    itc.compile(model, data, bits=8, target="host", output=folder / "model.itc")
    return folder / "model.itc"


def test_eight_threads_get_what_one_does_in_flat_memory(artifact, normal):
    feeds = [{"x": normal(batch, length, 16)} for batch in (0, 1, 3) for length in (1, 7, 40)]
    alone, shared = itc.load(artifact, threads=1), itc.load(artifact, threads=2)
    expected = [alone.run(feed)["y"].tobytes() for feed in feeds]

    def mismatches(calls):
        turns = (call * 5 % len(feeds) for call in calls)
        return sum(shared.run(feeds[turn])["y"].tobytes() != expected[turn] for turn in turns)

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(mismatches, [range(500)] * 8)) == 0
        before = resident_megabytes()
        assert sum(pool.map(mismatches, [range(n, n + 12_500) for n in range(8)])) == 0
    assert resident_megabytes() - before < 4


def test_a_thousand_loads_leak_nothing(artifact, normal):
    def use(times):
        for _ in range(times):
            itc.load(artifact, threads=2).run({"x": normal(2, 40, 16)})
        return resident_megabytes(), count("task"), count("fd")

    (memory, *counts), (later, *later_counts) = use(50), use(1000)
    assert later - memory < 2
    assert later_counts == counts


def test_scratch_memory_is_capped_and_returned(artifact, normal):
    # One long sample each, since a batch would run in parts.
    small, large, huge = ({"x": normal(1, 1000 * rows, 16)} for rows in (1, 100, 400))
    capped = itc.load(artifact, max_scratch=20_000_000)
    with pytest.raises(itc.Error, match="of scratch memory, but the limit is 20000000"):
        capped.run(large)
    model = itc.load(artifact)
    assert np.array_equal(capped.run(small)["y"], model.run(small)["y"])

    before = resident_megabytes()
    model.run(large)
    assert resident_megabytes() - before > 90
    for feed in small, huge:
        model.run(feed)
        assert resident_megabytes() - before < 25


def test_an_idle_model_uses_no_processor(artifact, normal):
    def workers():
        return set(Path("/proc/self/task").iterdir())

    model, others = itc.load(artifact, threads=16), workers()
    model.run({"x": normal(64, 64, 16)})
    own = workers() - others
    time.sleep(0.5)
    before = [(worker / "schedstat").read_text() for worker in own]
    time.sleep(0.2)
    assert [(worker / "schedstat").read_text() for worker in own] == before


def test_the_default_threads_follow_the_affinity(artifact, normal):
    cores, before = os.sched_getaffinity(0), count("task")
    os.sched_setaffinity(0, [min(cores)])
    try:
        model = itc.load(artifact)
        model.run({"x": normal(64, 64, 16)})
    finally:
        os.sched_setaffinity(0, cores)
    assert count("task") <= before
