"""A loaded model in other people's servers: sessions, pickles, workers and caches."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import itc
from driving import compile_model, write_model

WEIGHT_KB = 4096 * 2048 * 4 // 1024


@pytest.fixture
def small(normal):
    text = """(float[B,40] x, int64[B] k) => (float[B,7] y, int64[B] z) {
        y = MatMul(x, W) z = Neg(k) }"""
    compile_model(write_model(text, W=normal(40, 7)), "--bits", 32, "--target", "host")
    return {"x": normal(3, 40), "k": np.arange(3)}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    weight = np.random.default_rng(0).standard_normal((4096, 2048), np.float32)
    text = "(float[B,4096] x) => (float[B,2048] y) { y = MatMul(x, W) }"
    model = write_model(text, folder / "model.onnx", W=weight)
    compile_model(model, "--bits", 32, "--target", "host", output=folder / "model.itc")
    return folder / "model.itc"


def test_a_session_answers_as_onnx_runtimes_does(small):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    theirs = onnxruntime.InferenceSession("model.onnx", options, ["CPUExecutionProvider"])
    ours = itc.InferenceSession("model.itc", options, providers=["CPUExecutionProvider"])

    def described(session):
        return [(x.name, x.type, x.shape) for x in session.get_inputs() + session.get_outputs()]

    assert described(ours) == described(theirs)
    for names in None, [], ["z"], ["z", "y"]:
        for found, expected in zip(ours.run(names, small), theirs.run(names, small), strict=True):
            assert found.dtype == expected.dtype
            np.testing.assert_allclose(found, expected, atol=1e-5)
    with pytest.raises(itc.Error, match=r"\['y', 'z'\], but found 'w'"):
        ours.run(["w"], small)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("bool", "?"), ("int8", "i1"), ("uint16", "u2"), ("int64", "q"), ("float16", "f2")],
)
def test_arrays_of_any_type_and_rank_cross_both_ways(name, dtype):
    text = f"({name}[N,2] x, {name} s) => ({name}[N,2] y, {name} t) {{y=Identity(x) t=Identity(s)}}"
    model = itc.compile(write_model(text), bits=32, target="host")
    for rows in 0, 3:
        x = np.arange(2 * rows).reshape(rows, 2).astype(dtype)
        y, t = model.run({"x": x, "s": np.ones((), dtype)[()]}).values()
        assert (y.dtype, y.shape, y.tolist()) == (x.dtype, x.shape, x.tolist())
        assert (t.shape, t.item()) == ((), 1)
        assert y.flags.writeable
    with pytest.raises(itc.Error, match="input 'x': expected an array of numbers"):
        model.run({"x": ["text"], "s": 1})


def test_a_pickle_outlives_the_file(small):
    model = itc.load("model.itc", threads=1)
    content = Path("model.itc").read_bytes()
    Path("model.itc").unlink()
    copy = pickle.loads(pickle.dumps(model))
    assert np.array_equal(copy.run(small)["y"], model.run(small)["y"])
    copy.save("copy.itc")
    assert Path("copy.itc").read_bytes() == content


def test_a_file_that_was_overwritten_is_not_passed_on(small):
    model = itc.load("model.itc")
    Path("model.itc").write_bytes(b"something else")
    assert model.run(small)["z"].tolist() == [0, -1, -2]
    with pytest.raises(itc.Error, match="has been overwritten"):
        model.save("copy.itc")


def private_kilobytes():
    lines = Path("/proc/self/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Private"))


def serve(model, results, barrier):
    before = private_kilobytes()
    if not isinstance(model, itc.Model):
        model = itc.load(model, threads=2, cache_dir="cache")
    threads = len(list(Path("/proc/self/task").iterdir()))
    y = model.run({"x": np.ones((8, 4096), np.float32)})["y"]
    threads = len(list(Path("/proc/self/task").iterdir())) - threads
    barrier.wait(60)
    results.put((y.tobytes(), threads, private_kilobytes() - before))
    barrier.wait(60)


@pytest.mark.parametrize(("method", "workers"), [("fork", 4), ("spawn", 2)])
def test_workers_share_the_weights_and_have_threads(large, method, workers):
    model = itc.load(large, threads=2, cache_dir="cache" if method == "spawn" else None)
    expected = model.run({"x": np.ones((8, 4096), np.float32)})["y"].tobytes()
    context = multiprocessing.get_context(method)
    results, barrier = context.Queue(), context.Barrier(workers)
    arguments = model if method == "fork" else large, results, barrier
    processes = [context.Process(target=serve, args=arguments) for _ in range(workers)]
    for process in processes:
        process.start()
    for _ in processes:
        y, threads, kilobytes = results.get(timeout=60)
        assert (y, threads) == (expected, 1)
        assert kilobytes < WEIGHT_KB / 4
    for process in processes:
        process.join()


def test_a_damaged_cache_is_made_again(small):
    expected = itc.load("model.itc").run(small)["y"]
    itc.load("model.itc", cache_dir="cache/deep")
    (file,) = Path("cache/deep").iterdir()
    whole, made = file.read_bytes(), file.stat().st_ino
    itc.load("model.itc", cache_dir="cache/deep")
    assert file.stat().st_ino == made
    for damaged in b"", whole[:-1], bytes([whole[0] ^ 1]) + whole[1:]:
        file.write_bytes(damaged)
        assert np.array_equal(
            itc.load("model.itc", cache_dir="cache/deep").run(small)["y"], expected
        )
        assert file.read_bytes() == whole
    with pytest.raises(itc.Error, match=r"cannot make the folder model\.onnx"):
        itc.load("model.itc", cache_dir="model.onnx")


def test_a_call_releases_the_gil(large):
    model, ticks, done = itc.load(large, threads=1), [], threading.Event()
    x = np.ones((256, 4096), np.float32)

    def tick():
        while not done.wait(0.001):
            ticks.append(0)

    # With so long an interval, the other thread runs only if this one lets it.
    interval, thread = sys.getswitchinterval(), threading.Thread(target=tick)
    thread.start()
    sys.setswitchinterval(100)
    try:
        ticks.clear()
        for _ in range(100):
            if not ticks:
                model.run({"x": x})
        assert ticks
    finally:
        sys.setswitchinterval(interval)
        done.set()
        thread.join()


def test_python_exits_cleanly_while_a_daemon_thread_runs(small):
    script = """if True:
        import itc, numpy, sys, threading, time
        model, feed = itc.load("model.itc"), {"x": numpy.ones((9, 40), "f"), "k": numpy.arange(9)}
        def serve():
            while True: model.run(feed)
        threading.Thread(target=serve, daemon=True).start()
        time.sleep(0.05)
        assert "itc._compiler" not in sys.modules"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=os.environ)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_a_large_batch_runs_in_parts(normal, threads):
    graph = """(int64[B,64] ids, float[512] shift) => (float[B,64,3] y) {
        e = Gather(E, ids) s = Add(e, shift) y = MatMul(s, W)
    }"""
    source = write_model(graph, E=normal(10, 512), W=normal(512, 3))
    artifact = itc.compile(source, bits=32, target="host").to_bytes()
    # The whole batch would need 26 MB.
    model = itc.load(artifact, threads, max_scratch=4_000_000)
    ids, shift = np.random.default_rng(0).integers(10, size=(199, 64)), normal(512)
    alone = [model.run({"ids": row[None], "shift": shift})["y"] for row in ids]
    assert np.array_equal(model.run({"ids": ids, "shift": shift})["y"], np.concatenate(alone))
    ids[120, 3], ids[190, 0] = 11, 12
    with pytest.raises(itc.Error, match="index 11 "):
        model.run({"ids": ids, "shift": shift})
