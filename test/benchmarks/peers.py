"""Build the float and int8 forms of a model that ONNX Runtime and OpenVINO offer.

Without VNNI, sums of full-range int8 products saturate, so there are 7-bit forms too.
"""

import logging
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import nncf
import onnx
import openvino
from nncf.quantization.advanced_parameters import AdvancedQuantizationParameters, OverflowFix
from onnxruntime import quantization
from onnxruntime.transformers.optimizer import optimize_model

from workspace import Feed, Workspace

CALIBRATION_SAMPLES = 256
HIDDEN_SIZES = {"distilbert": 768, "minilm": 384}
ATTENTION_HEADS = 12


def is_transformer(name: str) -> bool:
    return name in (*HIDDEN_SIZES, "vit", "whisper")


def ort_float(source: Path, hidden_size: int | None, target: Path) -> None:
    if hidden_size is None:
        quantization.quant_pre_process(source, target, skip_symbolic_shape=True)
        return
    model = optimize_model(str(source), "bert", ATTENTION_HEADS, hidden_size, opt_level=0)
    if not model.get_fused_operator_statistics()["Attention"]:
        raise RuntimeError("ONNX Runtime did not fuse the attention, so the race would be unfair")
    model.save_model_to_file(str(target))


def ort_integer(
    source: Path, feeds: list[Feed], bits: int, transformer: bool, target: Path
) -> None:
    """Dynamic scales for transformers and static ones for CNNs, as ONNX Runtime advises."""
    options: dict[str, object] = {"per_channel": True, "reduce_range": bits == 7}
    if transformer:
        extra = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        options["op_types_to_quantize"] = [
            "Attention",
            "EmbedLayerNormalization",
            "Gather",
            "MatMul",
        ]
        quantization.quantize_dynamic(source, target, extra_options=extra, **options)
    else:
        reader = SimpleNamespace(get_next=partial(next, iter(feeds), None))
        unsigned = quantization.QuantType.QUInt8
        quantization.quantize_static(source, target, reader, activation_type=unsigned, **options)


def openvino_float(source: Path, target: Path) -> None:
    openvino.save_model(openvino.convert_model(source), target, compress_to_fp16=False)


def openvino_integer(
    source: Path, feeds: list[Feed], bits: int, transformer: bool, target: Path
) -> None:
    overflow_fix = OverflowFix.ENABLE if bits == 7 else OverflowFix.DISABLE
    model = nncf.quantize(
        openvino.convert_model(source),
        nncf.Dataset(feeds),
        subset_size=len(feeds),
        preset=nncf.QuantizationPreset.MIXED,
        model_type=nncf.ModelType.TRANSFORMER if transformer else None,
        advanced_parameters=AdvancedQuantizationParameters(overflow_fix=overflow_fix),
    )
    openvino.save_model(model, target, compress_to_fp16=False)


def build(name: str, workspace: Workspace) -> None:
    """Build the forms that the workspace lacks."""
    logging.disable(logging.WARNING)
    folder, source = workspace.folder / "peers", workspace.model
    folder.mkdir(exist_ok=True)
    feeds = list(workspace.read("calibration").values())[:CALIBRATION_SAMPLES]
    fused = folder / "ort-float.onnx"
    recipes: dict[str, Callable[[Path], None]] = {
        fused.name: partial(ort_float, source, HIDDEN_SIZES.get(name)),
        "openvino-float.xml": partial(openvino_float, source),
    }
    for bits in (8,) if "vnni" in Path("/proc/cpuinfo").read_text() else (8, 7):
        recipe = (feeds, bits, is_transformer(name))
        recipes[f"ort-int{bits}.onnx"] = partial(ort_integer, fused, *recipe)
        recipes[f"openvino-int{bits}.xml"] = partial(openvino_integer, source, *recipe)

    for file, make in recipes.items():
        if (folder / file).exists():
            continue
        # An interrupted build must not leave something that looks like a peer.
        with tempfile.TemporaryDirectory(dir=workspace.folder) as draft:
            make(Path(draft, file))
            for part in sorted(Path(draft).iterdir()):
                part.rename(folder / part.name)
