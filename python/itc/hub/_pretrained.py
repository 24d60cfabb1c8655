"""Exporting, compiling, validating and timing a pretrained model."""

import os
import pathlib
import random
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import itc
from itc._errors import Error
from itc._model import Path
from itc._options import require_compiler
from itc.hub._task import Example, Task, read_json
from itc.hub._texts import Columns, read_texts

TIMED_BATCH = 16


@dataclass
class Result:
    """The artifact, its comparison with PyTorch, and its times beside the float model's.

    The last two are `None` if the artifact has no code for this processor.
    """

    model: itc.Model
    validation: itc.Report | None = None
    benchmark: itc.Report | None = None

    def as_json(self) -> dict[str, Any]:
        return {"compile": self.model.report, "validate": self.validation, "bench": self.benchmark}

    def __str__(self) -> str:
        if self.validation is None or self.benchmark is None:
            return str(itc.inspect(self.model))
        before, after = self.benchmark["results"]
        pairs = [("size, MB", before["bytes"] / 1e6, after["bytes"] / 1e6)]
        pairs.append(("memory, MB", before["memory_bytes"] / 1e6, after["memory_bytes"] / 1e6))
        batches = "one sample, ms", f"{TIMED_BATCH} samples, ms"
        for name, old, new in zip(batches, before["inputs"], after["inputs"], strict=True):
            pairs.append((name, old["median_ms"], new["median_ms"]))
        rows = [("", "float32", "artifact", "change")]
        rows += [
            (name, f"{old:.4g}", f"{new:.4g}", f"{new / old:.2f}x") for name, old, new in pairs
        ]
        if accuracy := self.validation.get("accuracy"):
            old, new = accuracy["reference"], accuracy["other"]
            rows.append(("accuracy", f"{old:.2%}", f"{new:.2%}", f"{100 * (new - old):+.2f}"))
        for name, output in self.validation["outputs"].items():
            error = "infinite" if output["error"] is None else f"{output['error']:.3g}"
            rows.append((f"{output['metric']} error of {name}", "", error, ""))
        width = max(len(row[0]) for row in rows)
        lines = [f"{name:{width}}{a:>10}{b:>10}{c:>9}".rstrip() for name, a, b, c in rows]
        kind = "generated inputs" if self.validation["data"] == "generated" else "unseen samples"
        return "\n".join([*lines, f"Compared with PyTorch on {self.validation['samples']} {kind}."])


def _open_task(name: str, folder: pathlib.Path, max_length: int | None) -> Task:
    import timm

    if not pathlib.Path(name).is_dir() and "/" not in name and timm.is_model(name):
        from itc.hub._vision import TimmTask

        return TimmTask(name, folder)
    config = read_json(name, "config.json")
    if config is None:
        raise Error(f"{name}: expected a model with a config.json")
    if "pretrained_cfg" in config:
        from itc.hub._vision import TimmTask

        return TimmTask(("local-dir:" if pathlib.Path(name).is_dir() else "hf-hub:") + name, folder)
    if read_json(name, "preprocessor_config.json") is not None:
        from itc.hub._vision import VisionTask

        return VisionTask(name, folder)
    from itc.hub._language import LanguageTask

    return LanguageTask(name, folder, max_length)


def _split(
    data: list[Example], test: list[Example], most: int
) -> tuple[list[Example], list[Example]]:
    """Samples to calibrate on, and others to validate on. Files are often sorted by class."""
    for examples in data, test:
        random.Random(0).shuffle(examples)
    if test or not data:
        return data[:most], test[:most]
    if len(data) < 2:
        raise Error("expected samples both to calibrate and to validate on, but found one")
    count = min(most, len(data) * 2 // 3)
    return data[:count], data[count : count + most]


def compile_pretrained(
    name: Path,
    data: Path | None = None,
    *,
    test: Path | None = None,
    samples: int = 512,
    columns: Columns = Columns(),  # noqa: B008 (it is frozen)
    encoding: str | None = None,
    max_length: int | None = None,
    keep_scripts: Sequence[str] = (),
    keep_corpus: Path | None = None,
    attach: Sequence[Path] = (),
    threads: int = 0,
    **options: Any,
) -> Result:
    """Compile the model of that name or in that folder, with its tokenizer or preprocessing.

    The keywords are the flags of `itc-hub`. Any others go to `itc.compile`.
    """
    require_compiler()
    from itc import _compiler, _torch

    if samples < 1:
        raise Error(f"expected a positive number of samples, but found {samples}")
    inputs = [path for path in (data, test, keep_corpus) if path]
    for path in inputs:
        if not pathlib.Path(path).exists():
            raise Error(f"cannot read {path}: there is no such file or folder")
    _compiler.refuse_to_replace(options.get("output") or "", inputs)
    with tempfile.TemporaryDirectory(prefix="itc-") as temporary:
        folder = pathlib.Path(temporary)
        task = _open_task(os.fspath(name), folder, max_length)
        calibration, unseen = _split(
            task.read(data, columns, encoding) if data else [],
            task.read(test, columns, encoding) if test else [],
            samples,
        )
        if keep_scripts or keep_corpus:
            corpus = read_texts(keep_corpus, columns, encoding) if keep_corpus else []
            options["keep_tokens"], options["unknown_token"] = task.tokens_to_keep(
                keep_scripts, [example.content for example in corpus]
            )
        classes = task.classes_of(unseen + calibration) or []
        labels = classes[: len(unseen)] if any(each.label for each in unseen) and classes else None

        source = folder / "float32.pt2"
        example = task.feed_of([task.placeholder])
        _torch.save(
            task.module, source, "", {"example_inputs": example, "free_axes": task.free_axes}
        )
        model = itc.compile(
            source,
            (task.feed_of([each]) for each in calibration) if calibration else None,
            attach=[*task.attachments, *attach],
            threads=threads,
            **options,
        )
        if model.target is None:
            warnings.warn(
                "the artifact has no code for this processor, so it was not compared with PyTorch "
                "or timed; add the target 'host' for that",
                stacklevel=2,
            )
            return Result(model)
        validation = itc.validate(
            source,
            model,
            (task.feed_of([each]) for each in unseen) if unseen else None,
            reference=_torch.runner(task.module),
            labels=labels,
            threads=threads,
        )
        timed = ((unseen or [task.placeholder]) * TIMED_BATCH)[:TIMED_BATCH]
        feeds = [task.feed_of(timed[:1]), task.feed_of(timed)]
        benchmark = itc.bench([source, model], feeds, threads=threads)
    if not any(map(options.get, ("ratio", "max_size", "bits"))):
        for failure in validation["failures"]:
            warnings.warn(f"on the test samples, {failure}", stacklevel=2)
    return Result(model, validation, benchmark)
