"""An artifact behind ONNX Runtime's interface."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from itc._arrays import Array
from itc._errors import Error
from itc._model import Path, TensorSpec, load


@dataclass(frozen=True)
class NodeArg:
    """An input or an output, with a `type` such as "tensor(float)"."""

    name: str
    type: str
    shape: list[int | str]


def _describe(spec: TensorSpec) -> NodeArg:
    element = {"float32": "float", "float64": "double"}.get(spec.type, spec.type)
    return NodeArg(spec.name, f"tensor({element})", list(spec.shape))


class InferenceSession:
    """Stands in for `onnxruntime.InferenceSession`, given an artifact in place of the model.

    Of the options, only `intra_op_num_threads` counts. `model` is the loaded artifact.
    """

    def __init__(
        self,
        path_or_bytes: Path | bytes,
        sess_options: Any = None,
        providers: object = None,
        provider_options: object = None,
    ) -> None:
        self.model = load(path_or_bytes, sess_options.intra_op_num_threads if sess_options else 0)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, ArrayLike],
        run_options: object = None,
    ) -> list[Array]:
        """Return the named outputs, or else all of them."""
        outputs = self.model.run(input_feed)
        try:
            return [outputs[name] for name in output_names or outputs]
        except KeyError as name:
            raise Error(f"expected one of the outputs {list(outputs)}, but found {name}") from None

    def get_inputs(self) -> list[NodeArg]:
        return list(map(_describe, self.model.inputs))

    def get_outputs(self) -> list[NodeArg]:
        return list(map(_describe, self.model.outputs))

    def get_providers(self) -> list[str]:
        return ["CPUExecutionProvider"]
