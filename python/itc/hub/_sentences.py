"""What sentence-transformers puts after an encoder: pooling, dense layers and normalization."""

from collections.abc import Callable
from typing import Any

import safetensors.torch
import torch

from itc._errors import Error
from itc.hub._task import find_file, read_json

# Of the states, and of a mask of floats with a last axis of 1. Padding comes last.
Pooling = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def _weighted_mean(states: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (states * weights).sum(1) / weights.sum(1).clamp(min=1e-9)


# By each one's name in older and in newer configurations, in the order in which they are joined.
POOLINGS: dict[tuple[str, str], Pooling] = {
    ("cls_token", "cls"): lambda states, mask: states[:, 0],
    ("max_tokens", "max"): lambda states, mask: states.masked_fill(mask == 0, -1e9).amax(1),
    ("mean_tokens", "mean"): _weighted_mean,
    ("mean_sqrt_len_tokens",) * 2: lambda states, mask: (states * mask).sum(1) / mask.sum(1).sqrt(),
    ("weightedmean_tokens", "weightedmean"): lambda states, mask: _weighted_mean(
        states, mask * mask.cumsum(1)
    ),
    ("lasttoken",) * 2: lambda states, mask: _weighted_mean(
        states, mask * (mask.cumsum(1) == mask.sum(1, keepdim=True))
    ),
}


class _Normalize(torch.nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(x, dim=-1)


def _dense(name: str, path: str) -> torch.nn.Module:
    config, file = (
        read_json(name, f"{path}/config.json"),
        find_file(name, f"{path}/model.safetensors"),
    )
    if config is None or file is None:
        raise Error(f"{name}: expected config.json and model.safetensors in {path}")
    linear = torch.nn.Linear(config["in_features"], config["out_features"], config["bias"])
    weights = safetensors.torch.load_file(file)
    linear.load_state_dict({key.removeprefix("linear."): value for key, value in weights.items()})
    activation = config["activation_function"].rpartition(".")[2]
    if activation not in ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid", "SiLU"):
        raise Error(f"{name}: the activation {activation} of {path} is not supported")
    return torch.nn.Sequential(linear, getattr(torch.nn, activation)())


class SentenceHead(torch.nn.Module):
    """`modules` is the content of the model's modules.json."""

    def __init__(self, name: str, modules: list[dict[str, Any]]) -> None:
        super().__init__()
        kinds = [module["type"].rpartition(".")[2] for module in modules]
        if kinds[:2] != ["Transformer", "Pooling"] or not {*kinds[2:]} <= {"Dense", "Normalize"}:
            raise Error(
                f"{name}: expected a Transformer, Pooling, and any Dense or Normalize modules, but "
                f"found {kinds}"
            )
        config = read_json(name, f"{modules[1]['path']}/config.json") or {}
        listed = config.get("pooling_mode") or []
        self.poolings = [
            pooling
            for mode in ([listed] if isinstance(listed, str) else listed)
            for (_, new), pooling in POOLINGS.items()
            if new == mode
        ] or [
            pooling for (old, _), pooling in POOLINGS.items() if config.get(f"pooling_mode_{old}")
        ]
        if not self.poolings:
            raise Error(f"{name}: expected a known pooling mode, but found {config}")
        self.layers = torch.nn.Sequential(
            *(
                _dense(name, module["path"]) if kind == "Dense" else _Normalize()
                for kind, module in zip(kinds[2:], modules[2:], strict=True)
            )
        )

    def forward(self, states: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        mask = attention_mask.unsqueeze(-1).to(states.dtype)
        return self.layers(torch.cat([pooling(states, mask) for pooling in self.poolings], -1))
