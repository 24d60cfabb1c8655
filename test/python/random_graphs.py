"""Seeded, valid ONNX graphs with odd, empty and free shapes.

A graph is either smooth, with ordinary values and any arithmetic, or exact, with extreme values and
only the operators that every engine must get right to the bit.
"""

import random
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper

CALLS = 2
SMOOTH = "Sigmoid", "Tanh", "Erf", "Softplus", "Softsign", "Sin", "Cos", "Atan", "Elu", "Selu"
SMOOTH += "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "Gelu", "Relu", "Neg", "Abs"
EXTREMES = {
    "float32": [0, -0.0, np.inf, -np.inf, 3e38, -3e38, 1.5e-38, 0.5, -2.5, 2**24, 8388607.5],
    "int32": [0, -1, 2**31 - 1, -(2**31) + 1, 2**24 + 1],
    "int64": [0, -1, 2**31 - 1, -(2**31) + 1, 2**24 + 1],
}


@dataclass(frozen=True)
class Extent:
    """An axis, with its size in each call."""

    sizes: tuple
    is_free: bool = False

    def map(self, function, other=None):
        others = [other.sizes] if other else []
        is_free = self.is_free or bool(other and other.is_free)
        return Extent(tuple(map(function, self.sizes, *others)), is_free)


def fixed(size):
    return Extent((size,) * CALLS)


ONE = fixed(1)


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple
    dtype: str = "float32"


def replaced(shape, axis, *extents):
    return (*shape[:axis], *extents, *shape[axis + 1 :])


class RandomGraph:
    """Each method that starts with `add_` applies an operator to a value, or declines with None."""

    def __init__(self, seed):
        self.seed, self.random, self.numbers = (
            seed,
            random.Random(seed),
            np.random.default_rng(seed),
        )
        self.is_exact = self.chance(0.35)
        self.nodes, self.inputs, self.constants, self.values = [], [], [], []
        self.feeds, self.weights, self.count = [{} for _ in range(CALLS)], {}, 0
        dtype = self.pick(*EXTREMES, "float32") if self.is_exact else "float32"
        self.values.append(self.input(self.first_shape(), dtype))
        operators = [getattr(self, name) for name in dir(self) if name.startswith("add_")]
        for _ in range(self.between(2, 7)):
            value = None
            while value is None:
                x = self.values[-1] if self.chance(0.75) else self.pick(*self.values)
                value = self.pick(*operators)(x)
            self.values.append(value)
            if (
                max(np.prod([extent.sizes[call] for extent in value.shape]) for call in (0, 1))
                > 2e4
            ):
                break
        read = {name for node in self.nodes for name in node.input}
        self.outputs = [x for x in self.values[1:] if x.name not in read or self.chance(0.1)]

    def chance(self, probability):
        return self.random.random() < probability

    def between(self, low, high):
        return self.random.randint(low, high)

    def pick(self, *choices):
        return self.random.choice(choices)

    def size(self):
        return self.pick(1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 65)

    def first_shape(self):
        shape = []
        for _ in range(self.pick(0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5)):
            room = 3000 // max(int(np.prod([max(extent.sizes) for extent in shape])), 1)
            size = self.size()
            size = size if size <= room else self.between(1, 3)
            if self.chance(0.3):
                shape.append(Extent((size + 1, self.pick(0, 1, 1, self.between(1, size))), True))
            else:
                shape.append(fixed(0 if self.chance(0.02) else size))
        return tuple(shape)

    def name(self):
        self.count += 1
        return f"g{self.seed}_{self.count}"

    def array(self, shape, dtype):
        values = np.asarray(self.numbers.standard_normal(shape))
        if not self.is_exact:
            return values.astype(dtype)
        extremes = self.numbers.choice(np.array(EXTREMES[dtype], dtype), shape)
        return np.where(values > 0.8, extremes, np.asarray(3 * values).astype(dtype))

    def input(self, shape, dtype):
        value = Value(self.name(), shape, dtype)
        self.inputs.append(value)
        for call, feed in enumerate(self.feeds):
            feed[value.name] = self.array([extent.sizes[call] for extent in shape], dtype)
        return value

    def constant(self, array):
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(array), name := self.name()))
        return name

    def weight(self, *shape):
        """Weights of one shape are often shared."""
        if shape not in self.weights or self.chance(0.3):
            self.weights[shape] = self.constant(self.array(shape, "float32") / np.float32(4))
        return self.weights[shape]

    def node(self, op, *inputs, shape=None, dtype=None, **attributes):
        names = [each.name if isinstance(each, Value) else each for each in inputs]
        self.nodes.append(helper.make_node(op, names, [name := self.name()], **attributes))
        return Value(name, inputs[0].shape if shape is None else shape, dtype or inputs[0].dtype)

    def axis(self, x, least=0):
        axes = [axis for axis, extent in enumerate(x.shape) if min(extent.sizes) >= least]
        return self.pick(*axes) if axes else None

    def operand(self, shape, dtype):
        """An earlier value, a constant or a new input of that shape."""
        earlier = [x for x in self.values if (x.shape, x.dtype) == (shape, dtype)]
        if earlier and self.chance(0.6):
            return self.pick(*earlier)
        if any(extent.is_free for extent in shape) or self.chance(0.4):
            return self.input(shape, dtype)
        return Value(self.constant(self.array([x.sizes[0] for x in shape], dtype)), shape, dtype)

    def partner(self, x):
        shape = x.shape[self.pick(0, 0, self.between(0, len(x.shape))) :]
        return self.operand(tuple(ONE if self.chance(0.25) else each for each in shape), x.dtype)

    def add_unary(self, x):
        if not self.is_exact:
            return self.node(self.pick(*SMOOTH), x)
        roundings = ("Floor", "Ceil", "Round", "Relu") if x.dtype == "float32" else ()
        return self.node(self.pick("Neg", "Abs", "Sign", *roundings), x)

    def add_positive(self, x):
        if self.is_exact:
            return None
        positive = self.node("Add", self.node("Abs", x), self.constant(np.float32(0.5)))
        if self.chance(0.3):
            return self.node("Div", self.partner(x), positive, shape=x.shape)
        return self.node(self.pick("Sqrt", "Log", "Reciprocal"), positive)

    def add_binary(self, x):
        op = self.pick("Min", "Max", *(() if self.is_exact else ("Add", "Sub", "Mul") * 2))
        return self.node(op, *self.random.sample([x, self.partner(x)], 2), shape=x.shape)

    add_another_binary = add_binary

    def add_where(self, x):
        if not self.is_exact:
            return None
        op = self.pick("Less", "GreaterOrEqual", "Equal")
        condition = self.node(op, x, self.partner(x), dtype="bool")
        if self.chance(0.3):
            return self.node("Cast", condition, to=onnx.TensorProto.INT32, dtype="int32")
        return self.node("Where", condition, self.partner(x), x, dtype=x.dtype)

    def add_reduction(self, x):
        op = self.pick("Max", "Min", *(() if self.is_exact else ("Sum", "Sum", "Mean", "L2")))
        axes = {self.axis(x, least=op != "Sum") for _ in range(2)}
        if None in axes:
            return None
        keeps = self.between(0, 1)
        shape = [ONE if axis in axes else each for axis, each in enumerate(x.shape)]
        shape = tuple(each for axis, each in enumerate(shape) if keeps or axis not in axes)
        return self.node(f"Reduce{op}", x, self.constant(sorted(axes)), keepdims=keeps, shape=shape)

    def add_arg_max(self, x):
        if not self.is_exact or (axis := self.axis(x, least=1)) is None:
            return None
        attributes = {"axis": axis, "select_last_index": self.between(0, 1)}
        shape = replaced(x.shape, axis, ONE)
        return self.node(self.pick("ArgMax", "ArgMin"), x, shape=shape, dtype="int64", **attributes)

    def add_row_operator(self, x):
        if self.is_exact or (axis := self.axis(x, least=1)) is None:
            return None
        if self.chance(0.3):
            flags = {"exclusive": self.between(0, 1), "reverse": self.between(0, 1)}
            return self.node("CumSum", x, self.constant(axis), **flags)
        if x.shape[-1].is_free or x.shape[-1].sizes[0] == 0 or self.chance(0.5):
            return self.node(self.pick("Softmax", "LogSoftmax"), x, axis=axis)
        size = x.shape[-1].sizes[0]
        return self.node("LayerNormalization", x, self.weight(size), self.weight(size), epsilon=0.1)

    def add_product(self, x):
        if self.is_exact or not x.shape:
            return None
        depth, columns = x.shape[-1], fixed(self.size())
        if not depth.is_free and self.chance(0.7):
            other = self.weight(depth.sizes[0], columns.sizes[0])
        elif len(x.shape) > 1 and self.chance(0.4):
            columns, rank = x.shape[-2], len(x.shape)
            other = self.node("Transpose", x, perm=[*range(rank - 2), rank - 1, rank - 2])
        else:
            batch = tuple(self.pick(each, each, ONE) for each in x.shape[:-2])
            other = self.operand((*batch, depth, columns), x.dtype)
        return self.node("MatMul", x, other, shape=(*x.shape[:-1], columns))

    add_another_product = add_product

    def window(self, x, most_dilation):
        """Attributes of a sliding window, and the spatial extents of its result."""
        if len(x.shape) < 3 or x.dtype != "float32" or min(min(e.sizes) for e in x.shape[1:]) < 1:
            return None
        attributes, ends, shape = {"kernel_shape": [], "strides": [], "dilations": []}, [], []
        for extent in x.shape[2:]:
            size, stride = self.pick(1, 2, 3, 3, 5), self.pick(1, 1, 2, 3)
            dilation = self.pick(1, 1, most_dilation)
            pads = self.between(0, size - 1), self.between(0, size - 1)
            lost = dilation * (size - 1) + 1 - sum(pads)
            if min(extent.sizes) < lost:
                return None
            for key, value in zip(attributes, (size, stride, dilation), strict=True):
                attributes[key].append(value)
            ends.append(pads)
            shape.append(extent.map(lambda n, lost=lost, stride=stride: (n - lost) // stride + 1))
        return attributes | {"pads": [pads[side] for side in (0, 1) for pads in ends]}, shape

    def add_convolution(self, x):
        if self.is_exact or not (window := self.window(x, 2)) or x.shape[1].is_free:
            return None
        attributes, shape = window
        inputs = x.shape[1].sizes[0]
        groups = self.pick(1, self.pick(*(n for n in range(1, inputs + 1) if inputs % n == 0)))
        outputs = groups * (self.size() if groups == 1 else self.pick(1, 1, 2, 3))
        weight = self.weight(outputs, inputs // groups, *attributes["kernel_shape"])
        bias = [self.weight(outputs)] if self.chance(0.5) else []
        shape = x.shape[0], fixed(outputs), *shape
        return self.node("Conv", x, weight, *bias, group=groups, shape=shape, **attributes)

    add_another_convolution = add_convolution

    def add_pool(self, x):
        if self.is_exact or not (window := self.window(x, 1)):
            return None
        attributes, shape = window[0], (*x.shape[:2], *window[1])
        if self.chance(0.5):
            return self.node("MaxPool", x, shape=shape, **attributes)
        counts = self.between(0, 1)
        return self.node("AveragePool", x, count_include_pad=counts, shape=shape, **attributes)

    def add_transpose(self, x):
        order = self.random.sample(range(len(x.shape)), len(x.shape))
        shape = tuple(x.shape[axis] for axis in order)
        return self.node("Transpose", x, perm=order, shape=shape) if order else None

    def add_reshape(self, x):
        axis = self.between(0, len(x.shape))
        if self.chance(0.5) and len(x.shape) < 5:
            shape = (*x.shape[:axis], ONE, *x.shape[axis:])
            return self.node("Unsqueeze", x, self.constant([axis]), shape=shape)
        halves = [ONE, ONE]
        for position, extent in enumerate(x.shape):
            halves[position >= axis] = halves[position >= axis].map(int.__mul__, extent)
        return self.node("Flatten", x, axis=axis, shape=tuple(halves)) if x.shape else None

    def add_slice(self, x):
        if (axis := self.axis(x, least=1)) is None:
            return None
        step = self.pick(1, 1, 2, 3, -1, -2)
        start, end = self.pick(0, 1, 2, -1, -3), self.pick(2**63 - 1, -1, 5, 100)
        if step < 0:
            start, end = self.pick(-1, 4, 100), self.pick(-(2**63), 0, -100)
        extent = x.shape[axis].map(lambda size: len(range(size)[start:end:step]))
        bounds = (self.constant([each]) for each in (start, end, axis, step))
        return self.node("Slice", x, *bounds, shape=replaced(x.shape, axis, extent))

    def add_concat(self, x):
        if (axis := self.axis(x)) is None:
            return None
        extent = self.pick(x.shape[axis], fixed(self.between(0, 5)))
        parts = self.random.sample([x, self.operand(replaced(x.shape, axis, extent), x.dtype)], 2)
        shape = replaced(x.shape, axis, x.shape[axis].map(int.__add__, extent))
        return self.node("Concat", *parts, axis=axis, shape=shape)

    def add_pad(self, x):
        mode = self.pick("constant", "constant", "edge", "reflect", "wrap")
        if (axis := self.axis(x, least=0 if mode == "constant" else 3)) is None:
            return None
        pads = [self.between(0, 2), self.between(0, 2)]
        shape = replaced(x.shape, axis, x.shape[axis].map(sum(pads).__add__))
        operands = (
            self.constant(pads),
            self.constant(self.array((), x.dtype)),
            self.constant([axis]),
        )
        return self.node("Pad", x, *operands, mode=mode, shape=shape)

    def add_gather(self, x):
        if (axis := self.axis(x, least=1)) is None or len(x.shape) > 4:
            return None
        size, shape = min(x.shape[axis].sizes), self.pick((), (1,), (5,), (2, 3))
        indices = self.numbers.integers(-size, size, shape)
        name = self.constant(indices)
        if self.chance(0.5):
            name = self.constants.pop().name
            self.inputs.append(Value(name, tuple(map(fixed, shape)), "int64"))
            for feed in self.feeds:
                feed[name] = np.asarray(indices)
        shape = replaced(x.shape, axis, *map(fixed, shape))
        return self.node("Gather", x, name, axis=axis, shape=shape)

    def add_repeat(self, x):
        if (axis := self.axis(x)) is None:
            return None
        counts = [self.between(2, 3) if each == axis else 1 for each in range(len(x.shape))]
        shape = replaced(x.shape, axis, x.shape[axis].map(counts[axis].__mul__))
        op = "Expand" if x.shape[axis] == ONE else "Tile"
        return self.node(op, x, self.constant(counts), shape=shape)

    def add_triangle(self, x):
        if len(x.shape) < 2:
            return None
        return self.node("Trilu", x, self.constant(self.between(-2, 2)), upper=self.between(0, 1))

    def describe(self, value):
        """Free axes of equal sizes have one name."""
        shape = [
            f"g{self.seed}_n{'_'.join(map(str, each.sizes))}" if each.is_free else each.sizes[0]
            for each in value.shape
        ]
        element = helper.np_dtype_to_tensor_dtype(np.dtype(value.dtype))
        return helper.make_tensor_value_info(value.name, element, shape)


def model_of(graphs, shows_all=False):
    """The graphs side by side, since a compilation has a cost of its own."""
    outputs = [x for graph in graphs for x in (graph.values[1:] if shows_all else graph.outputs)]
    body = helper.make_graph(
        [node for graph in graphs for node in graph.nodes],
        "random",
        [graph.describe(value) for graph in graphs for value in graph.inputs],
        [onnx.ValueInfoProto(name=value.name) for value in outputs],
        [constant for graph in graphs for constant in graph.constants],
    )
    return helper.make_model(body, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
