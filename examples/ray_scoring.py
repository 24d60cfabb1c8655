"""Score a data set with Ray Data, with one model in each worker.

usage: ray_scoring.py MODEL.itc INPUT.npy OUTPUT.npy

For a model of one input, with a free batch axis. Its first output is saved.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import ray
from numpy.typing import NDArray

import itc

WORKERS = 2
Batch = dict[str, NDArray[Any]]


class Scorer:
    """The model arrives pickled, so no worker needs its file."""

    def __init__(self, model: itc.Model) -> None:
        self.model = model

    def __call__(self, batch: Batch) -> Batch:
        outputs = self.model.run({self.model.inputs[0].name: batch["data"]})
        return {"output": next(iter(outputs.values()))}


def main(artifact: str, inputs: str, output: str) -> None:
    ray.init(num_cpus=WORKERS, include_dashboard=False)
    ray.data.DataContext.get_current().execution_options.preserve_order = True
    with tempfile.TemporaryDirectory() as cache:
        # Workers on one machine share the decoded weights through the cache.
        model = itc.load(Path(artifact), threads=1, cache_dir=cache)
        rows = ray.data.from_numpy(np.array_split(np.load(inputs), 4 * WORKERS))
        scored = rows.map_batches(
            Scorer,
            fn_constructor_args=(model,),
            batch_size=32,
            compute=ray.data.ActorPoolStrategy(size=WORKERS),
        )
        np.save(output, np.concatenate([batch["output"] for batch in scored.iter_batches()]))
    ray.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
