"""Expressions that cover the ATen rules, a function for each family.

Each takes `x`, of shape [batch, 4, length, 6], and integers `n` of shape [batch, length] that
lie in [0, 4). It returns its results by name. `w(*shape)` gives a fixed weight.
"""

import torch
from torch._higher_order_ops.scan import scan
from torch.nn import functional as fn


def activations(x, n, w):
    names = "relu relu6 hardtanh leaky_relu elu selu celu sigmoid logsigmoid silu mish hardsigmoid"
    names += " hardswish hardshrink softshrink gelu glu softplus softsign tanhshrink"
    return {name: getattr(fn, name)(4 * x) for name in names.split()} | {
        "prelu": fn.prelu(x, w(4)),
        "threshold": fn.threshold(x, 0.5, -2),
        "scaled_celu": fn.celu(x, 0.3),
        "tanh_gelu": fn.gelu(x, approximate="tanh"),
        "steep_softplus": fn.softplus(x, 2, 1),
        "softmax": x.softmax(1),
        "log_softmax": x.log_softmax(-1),
        "dropout": fn.dropout(x, 0.5, training=False),
    }


def elementwise(x, n, w):
    names = "neg abs sign exp exp2 expm1 tanh erf erfc sin cos sinh cosh floor ceil trunc frac"
    names += " round square atan asinh"
    positive = "sqrt rsqrt log log2 log10 log1p reciprocal"
    special = torch.where(x > 1, torch.inf, torch.where(x < -1, torch.nan, x))
    return (
        {name: getattr(torch, name)(3 * x) for name in names.split()}
        | {name: getattr(torch, name)(x.abs() + 0.1) for name in positive.split()}
        | {
            "tiny": torch.log1p(x * 1e-7) * 1e7 + torch.expm1(x * 1e-7) * 1e7,
            "alpha": torch.add(x, w(6), alpha=2) + torch.sub(x, 1, alpha=3) + (2 - x),
            "true_division": n / 3,
            "floor_division": (n - 2) // 3,
            "float_floor_division": x // 0.75,
            "truncating_division": torch.div(n - 3, 2, rounding_mode="trunc"),
            "remainder": (n - 2) % 3,
            "fmod": torch.fmod(x, 0.75),
            "powers": x**2 + x.abs() ** 1.5 + 2**x,
            "integer_power": n**3,
            "promotion": n.int() * 0.5 + (n > 1),
            "clamp": x.clamp(-0.5, 0.5) + x.clamp(min=w(6)) + x.clamp_max(0),
            "extremes": torch.max(x, w(6)) + torch.minimum(x, -x),
            "lerp": torch.lerp(x, w(6), 0.25) + torch.addcmul(x, x, w(6), value=2),
            "logaddexp": torch.logaddexp(x, w(6)),
            "atan2": torch.atan2(x, w(6)) + torch.atan2(x * 0, x),
            "logit": torch.logit(x, 0.01),
            "fractional_bound": n < 1.5,
            "logic": ((n > 0) & ~(n == 2) | (n >= 3)) ^ torch.logical_and(n, n - 1),
            "bits": (n & 2) | (n ^ 1),
            "masked_fill": x.masked_fill(x < 0, -torch.inf).exp(),
            "nan_to_num": special.nan_to_num(7, 8),
            "classes": special.isnan() * 1 + special.isinf() * 2 + special.isfinite() * 4,
            "half": (n.half() + 1) * 2,
        }
    )


def layout(x, n, w):
    batch, length = n.shape
    return {
        "view": x.view(batch, -1, 3),
        "flatten": x.transpose(1, 2).flatten(2).unflatten(2, (3, -1)),
        "permute": x.permute(3, 0, -2, 1).contiguous(),
        "movedim": x.movedim((0, 1), (2, 0)).mT,
        "squeeze": x[:, :1, None].squeeze((1, 2)),
        "expand": n[:, None].expand(-1, 3, -1),
        "slices": x[:, 1:-1, 1:, ::2],
        "select": x[:, -1, -1],
        "narrow": x.narrow(3, -4, 2),
        "split": torch.cat(x.split(4, -1)[::-1] + x.split([1, 5], -1)[::-1], -1),
        "chunk": x.chunk(3, 1)[1],
        "tensor_split": torch.cat([x.tensor_split(4, 3)[1], x.tensor_split([1, 3], 3)[1]], 3),
        "stack": torch.stack(x.unbind(1)[::-1], -1),
        "mixed_cat": torch.cat([n, x[:, 0, :, 0]], 1),
        "repeat": n.repeat(2, 1, 3),
        "repeat_interleave": x.repeat_interleave(2, 1),
        "roll": x.roll((1, -2), (1, 3)),
        "flip": x.flip(2, 3),
        "pad": fn.pad(x, (1, -2, 2, 0), value=3),
        **{
            mode: fn.pad(x, (2, 1, 1, 0), mode=mode)
            for mode in ("reflect", "replicate", "circular")
        },
        "pixel_shuffle": fn.pixel_shuffle(x, 2),
        "pixel_unshuffle": fn.pixel_unshuffle(x.transpose(1, 2), 2),
        "channel_shuffle": fn.channel_shuffle(x, 2),
        "meshgrid": torch.stack(torch.meshgrid(w(3), torch.arange(length) * 1.0, indexing="xy")),
        "filled": torch.zeros(batch, 1) + n.new_ones(length) + torch.full_like(n, 5),
        "arange": torch.arange(2 * length + 1, 0, -2) + torch.arange(1, length + 2) * 0.5,
        "linspace": torch.linspace(-1, 2, 6) + torch.eye(6) + torch.arange(0, 1.5, 0.25),
        "triangles": x.tril(1) + 2 * x.triu(-1),
        "one_hot": fn.one_hot(n, 4),
        "size_arithmetic": x[:, :, : (length + 1) // 2] * (length % 3) / length,
    }


def indexing(x, n, w):
    batch, length = n.shape
    return {
        "embedding": fn.embedding(n, w(4, 5), padding_idx=0),
        "one_index": x[:, :, :, n[0]],
        "adjacent": x[:, n, torch.arange(length)],
        "apart": x[:, n, :, n - 4],
        "rows": x[torch.arange(batch), n[:, 0]],
        "index_select": x.index_select(1, n[0]),
        "gather": x.gather(1, n[:, None, :, None].expand(-1, 2, -1, 3)),
        "take_along_dim": x[0, :, 0].take_along_dim(n[:1, :1].expand(1, 2), 1),
        "unfold": x.unfold(1, 2, 2),
        "im2col": fn.unfold(x, (2, 3), padding=1, stride=(1, 2), dilation=(1, 2)),
        "diagonal": x.diagonal(1, 1, 3),
        "as_strided": (x + 1).as_strided((batch, 3, 2), (24 * length, 2, 1), 1),
    }


def reordering(x, n, w):
    rows, spread = x[:, 0, :, 0], n[:, None, :, None].expand(-1, 1, -1, 6)
    put, masked, copied = x.clone(), x.clone(), x.clone()
    put[:, n[0, :1], :, 2] = x[:, :1, :, 0]
    masked[:, :, n[0] > 1] = 0.5
    copied[x > 0] = x.abs()[x > 0] + 1
    bags = n.flatten(), w(4, 3), torch.tensor([0, 0, 2])
    return {
        "index_put": put,
        "masked_value": masked,
        "masked_values": copied,
        "accumulate": w(4).index_put((n,), rows, accumulate=True),
        "index_add": w(2, 4).index_add(1, n[0], x[0, :2, :, 0], alpha=2),
        "index_fill": x.index_fill(1, n[0, :1], 9),
        "scatter": x.scatter(1, spread, x * 2) + x.scatter(1, spread, 3),
        "scatter_add": x[:, :, 0, 0].scatter_add(1, n, rows),
        **{
            f"scatter_{kind}": x[:, :, 0, 0].scatter_reduce(1, n, rows, kind, include_self=False)
            for kind in ("amax", "mean")
        },
        **{f"bag_{mode}": fn.embedding_bag(*bags, mode=mode) for mode in ("sum", "mean", "max")},
        "sort": x.sort(2, descending=True).values,
        "argsort": n.argsort(stable=True),
        "topk": x.topk(2, 1, largest=False).indices,
        "nonzero": n.nonzero(),
        "where": torch.where(n == 1)[1],
        "by_mask": x.transpose(1, 2)[n > 1],
        "masked_select": x.masked_select(x > 1),
    }


def resampling(x, n, w):
    modes = "nearest", "nearest-exact", "bilinear", "bicubic"
    grid = fn.affine_grid(w(1, 2, 3), (1, 4, 3, 2), align_corners=False)
    return {mode: fn.interpolate(x, scale_factor=(1.5, 2), mode=mode) for mode in modes} | {
        "to_size": fn.interpolate(x, (3, 7), mode="bilinear", align_corners=True),
        "linear": fn.interpolate(x[0].transpose(0, 1), scale_factor=0.7, mode="linear"),
        "antialias": fn.interpolate(x, (2, 4), mode="bicubic", antialias=True),
        "grid_sample": fn.grid_sample(x[:1], grid, padding_mode="border", align_corners=False),
        "transposed": fn.conv_transpose2d(x, w(4, 1, 3, 2), w(2), 2, (1, 0), (1, 0), 2),
        "pool_indices": fn.max_pool2d(x, 2, return_indices=True)[1],
    }


def control_flow(x, n, w):
    weight, rows = w(6, 6), x[0].transpose(0, 1)

    def choose(test):
        return torch.cond(test, lambda y: (y @ weight).relu(), lambda y: y.cos(), (x,))

    def step(state, row):
        return (state @ weight + row).tanh(), state.sum(0)

    steps, grown = torch.while_loop(
        lambda i, _: i < n.max() + 2, lambda i, y: (i + 1, (y @ weight).sin()), (n.min(), x)
    )
    last, sums = scan(step, x.new_zeros(4, 6), rows.contiguous())
    return {
        "then": choose(n.min() >= 0),
        "otherwise": choose(n.min() < 0),
        "on_size": choose(x.shape[0] > 2),
        "steps": steps,
        "grown": grown,
        "last": last,
        "sums": sums,
        "counted": x[:, : n[0, 0].item()],
    }


def reductions(x, n, w):
    return {
        "sum": x.sum((1, -1), keepdim=True) + x.sum(),
        "counts": (n > 1).sum(1) + n.count_nonzero(1),
        "mean": x.mean(2),
        "prod": x.prod(1),
        "extremes": x.amax((2, 3)) - x.min(),
        "max": x.max(2).values,
        "min_index": x.min(3, keepdim=True).indices,
        "argmax": n.argmax(1) + x.argmin(),
        "any": (x > 1).any(1) ^ (x > -1).all(1),
        "variance": x.var(2) + x.std(2, correction=0) + torch.var_mean(x, 2)[1],
        "norms": x.norm(dim=1) + x.norm(1, 1) + torch.linalg.vector_norm(x, torch.inf, 1),
        "logsumexp": x.logsumexp(-1),
        "cumulative": x.cumsum(2) + x.cumprod(1),
        "diff": n.diff(prepend=n[:, :1] - 1),
        "bucketize": torch.bucketize(x, torch.tensor([-1.0, 0, 1])),
    }


def layers(x, n, w):
    mean, variance = w(4).detach(), w(4).detach().abs() + 0.5
    attend = fn.scaled_dot_product_attention
    return {
        "linear": fn.linear(x, w(3, 6), w(3)),
        "matmul": x @ x.mT,
        "vectors": x @ w(6) + torch.mv(w(1, 3), w(3)) + torch.dot(w(2), w(2)),
        "addmm": torch.addmm(w(3), x.flatten(0, 2), w(6, 3), beta=2, alpha=0.5),
        "baddbmm": torch.baddbmm(w(6), x[:, 0].mT, x[:, 1]),
        "einsum": torch.einsum("bhld,hde->ble", x, w(4, 6, 2)),
        "tensordot": torch.tensordot(x, w(6, 2, 4), ([1, 3], [2, 0])),
        "conv1d": fn.conv1d(x[0, :, 0], w(2, 4, 2), stride=2),
        "conv2d": fn.conv2d(x, w(6, 2, 3, 2), w(6), (2, 1), (1, 2), (1, 2), 2),
        "conv3d": fn.conv3d(x[:, None], w(2, 1, 2, 2, 2), padding=1),
        "same": fn.conv2d(x, w(2, 4, 2, 3), padding="same"),
        "max_pool": fn.max_pool2d(x, 3, 2, 1, ceil_mode=True),
        "avg_pool": fn.avg_pool2d(x, 2, padding=1, count_include_pad=False),
        "avg_pool1d": fn.avg_pool1d(x[:, 0], 3, 2, 1, ceil_mode=True),
        "global_pool": fn.adaptive_avg_pool2d(x, 1),
        "uneven_pool": fn.adaptive_avg_pool2d(x, (2, 4)),
        "adaptive_max": fn.adaptive_max_pool2d(x, (3, 2)),
        "batch_norm": fn.batch_norm(x, mean, variance, w(4), w(4)),
        "own_statistics": fn.batch_norm(x, None, None, training=True),
        "instance_norm": fn.instance_norm(x, weight=w(4)),
        "group_norm": fn.group_norm(x, 2, w(4), w(4)),
        "layer_norm": fn.layer_norm(x, (6,), w(6), w(6)),
        "rms_norm": fn.rms_norm(x, (6,), w(6)),
        "normalize": fn.normalize(x),
        "cosine": fn.cosine_similarity(x, w(4, 1, 1)),
        "causal": attend(x, x.sin(), x.cos(), is_causal=True),
        "shared_heads": attend(x, x[:, :2], x[:, 2:], scale=0.3, enable_gqa=True),
        "hidden_rows": attend(x, x, x, (n[:, :, None] > n[:, None])[:, None]),
    }


def mutation(x, n, w):
    """Each result is a tensor that was changed through another, or that must not have been."""
    sliced, turned, spaced, early, copied, flat = (x * factor for factor in range(1, 7))
    sliced[:, 1:3, :, -1] += 10
    sliced[:, 0] = w(6)
    turned.transpose(1, 3)[:, 0].relu_().mul_(2)
    spaced[..., 1::2] = 7
    spaced.chunk(2, 1)[1].neg_()
    view = early[:, 2]
    early.sigmoid_()
    copied.transpose(1, 2).reshape(-1).zero_()
    copied.mT.contiguous().zero_()
    copied.to(torch.float32, copy=True).zero_()
    flat.reshape(-1, 3)[:, 0].fill_(1)
    mask = n > 1
    mask |= n == 0
    counts = n.clone().unsqueeze_(0).masked_fill_(mask, 9)
    return {
        "sliced": sliced,
        "turned": turned,
        "spaced": spaced,
        "view": view,
        "copied": copied,
        "flat": flat,
        "counts": counts,
    }


FAMILIES = [
    activations,
    elementwise,
    layout,
    indexing,
    reductions,
    layers,
    mutation,
    reordering,
    resampling,
    control_flow,
]
