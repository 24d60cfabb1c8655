//===- Evaluate.cpp - What each primitive computes ------------------------===//

#include "itc/Dialect/HIR/IR/Evaluate.h"

#include "Arithmetic.h"
#include "itc/Support/Error.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cstring>

using namespace mlir;

namespace itc::hir {

Bindings::Bindings(std::span<const TensorSpec> inputs, std::span<const Tensor> arrays) {
  for (auto [name, size] : llvm::zip_equal(freeDimensions(inputs), bindDimensions(inputs, arrays)))
    bind(name, size);
}

int64_t Bindings::operator()(const Dim &dim) const {
  auto lookup = [&](const std::string &name) {
    auto entry = sizes.find(name);
    if (entry == sizes.end())
      fail("no input has the dimension ", name);
    return Dim(entry->second);
  };
  return *dim.evaluate<Dim>([](int64_t value) { return Dim(value); }, lookup, Dim::apply)
              .constant();
}

Extents Bindings::operator()(const Shape &shape) const {
  Extents extents;
  for (const Dim &dim : shape)
    extents.push_back((*this)(dim));
  return extents;
}

Tensor identityOf(ReduceKind kind, ElementType type) {
  // A cast saturates the infinities to an integer type's limits.
  double identity = kind == ReduceKind::Sum    ? 0
                    : kind == ReduceKind::Prod ? 1
                    : kind == ReduceKind::Min  ? HUGE_VAL
                                               : -HUGE_VAL;
  return Tensor::fromValues(ElementType::F64, {}, std::array{identity}).cast(type);
}

Tensor broadcast(const Tensor &input, const Extents &shape) {
  if (input.shape() == shape)
    return input;
  Extents strides = denseStrides(input.shape());
  for (auto [stride, extent] : llvm::zip(strides, input.shape()))
    stride = extent == 1 ? 0 : stride;
  return input.strided(shape, strides);
}

static void copyElement(const Tensor &from, int64_t source, const Tensor &to, int64_t target) {
  int64_t width = byteWidth(from.type());
  std::memcpy(to.data() + target * width, from.data() + source * width, width);
}

/// Copies `input` into `result`, with its first element at the coordinates `origin`.
static void insert(const Tensor &input, const Tensor &result, const Extents &origin) {
  Extents strides = denseStrides(result.shape());
  for (int64_t source = 0; source < input.size(); ++source) {
    int64_t rest = source, target = 0;
    for (int64_t axis = input.rank(); axis-- > 0; rest /= input.shape()[axis])
      target += (origin[axis] + rest % input.shape()[axis]) * strides[axis];
    copyElement(input, source, result, target);
  }
}

/// The flat positions in a tensor of shape `data` that `coordinates` name, at each point
/// of `domain`.
static Extents locate(const Extents &data, std::span<const Tensor> coordinates,
                      const Extents &domain) {
  Extents offsets(elementCount(domain), 0);
  for (auto [extent, coordinate] : llvm::zip_equal(data, coordinates)) {
    Tensor indices = broadcast(coordinate, domain);
    for (auto [offset, index] : llvm::zip(offsets, indices.values<int64_t>())) {
      if (index < -extent || index >= extent)
        fail("the index ", index, " is out of range for an extent of ", extent);
      offset = offset * extent + (index < 0 ? index + extent : index);
    }
  }
  return offsets;
}

/// Accumulates along `axis`. A scan keeps every partial result, and a reduction the last.
static Tensor accumulate(ReduceKind kind, const Tensor &input, int64_t axis, bool keepsAll) {
  Extents shape = input.shape();
  int64_t length = shape[axis], inner = denseStrides(shape)[axis];
  int64_t outer = elementCount(std::span(shape).first(axis));
  if (!keepsAll)
    shape[axis] = 1;
  Tensor identity = identityOf(kind, input.type());
  Tensor result = Tensor::uninitialized(input.type(), shape);
  BinaryKind combiner = combinerOf(kind);
  dispatch(input.type(), [&]<typename T>(T) {
    const T *from = input.values<T>().data();
    T *to = result.values<T>().data();
    auto store = [&](Wide<T> total) { *to++ = static_cast<T>(total); };
    for (int64_t block = 0; block < outer; ++block) {
      std::vector<Wide<T>> totals(inner, identity.at<Wide<T>>(0));
      for (int64_t step = 0; step < length; ++step) {
        for (Wide<T> &total : totals)
          total = apply(combiner, total, static_cast<Wide<T>>(*from++));
        if (keepsAll)
          llvm::for_each(totals, store);
      }
      if (!keepsAll)
        llvm::for_each(totals, store);
    }
  });
  return result;
}

namespace {

/// Computes one op. The shape and the type are those of its result.
struct Evaluator {
  std::span<const Tensor> operands;
  const Bindings &bindings;
  Extents shape;
  ElementType type;

  Tensor broadcastOperand(size_t index) const { return broadcast(operands[index], shape); }

  /// A result whose elements are `element(index)`.
  template <typename T, typename Element>
  Tensor generate(const Element &element) const {
    Tensor result = Tensor::uninitialized(type, shape);
    int64_t index = 0;
    for (T &value : result.values<T>())
      value = static_cast<T>(element(index++));
    return result;
  }

  Tensor operator()(ConstantOp op) const {
    if (auto dims = dyn_cast<DimsAttr>(op.getValue()))
      return Tensor::fromValues(type, shape, bindings(dims.getValue()));
    return toTensor(op.getValue(), op.getType());
  }

  Tensor operator()(IotaOp op) const {
    int64_t stride = denseStrides(shape)[op.getAxis()], extent = shape[op.getAxis()];
    return generate<int64_t>([&](int64_t index) { return index / stride % extent; });
  }

  Tensor operator()(UnaryOp op) const {
    UnaryKind kind = op.getKind();
    return dispatch(type, [&]<typename T>(T) {
      std::span<T> input = operands[0].values<T>();
      if constexpr (std::is_same_v<T, bool>)
        return generate<T>([&](int64_t index) { return !input[index]; });
      else
        return generate<T>([&](int64_t index) { return apply(kind, Wide<T>(input[index])); });
    });
  }

  template <typename Op>
    requires llvm::is_one_of<Op, BinaryOp, CompareOp>::value
  Tensor operator()(Op op) const {
    Tensor lhs = broadcastOperand(0), rhs = broadcastOperand(1);
    auto kind = op.getKind();
    return dispatch(lhs.type(), [&]<typename T>(T) {
      std::span<T> x = lhs.values<T>(), y = rhs.values<T>();
      return generate<std::conditional_t<std::is_same_v<Op, CompareOp>, bool, T>>(
          [&](int64_t index) { return apply(kind, Wide<T>(x[index]), Wide<T>(y[index])); });
    });
  }

  Tensor operator()(SelectOp) const {
    Tensor condition = broadcastOperand(0), lhs = broadcastOperand(1), rhs = broadcastOperand(2);
    Tensor result = Tensor::uninitialized(type, shape);
    for (auto [index, holds] : llvm::enumerate(condition.values<bool>()))
      copyElement(holds ? lhs : rhs, index, result, index);
    return result;
  }

  Tensor operator()(CastOp) const { return broadcast(operands[0].cast(type), shape); }

  Tensor operator()(ReshapeOp) const {
    if (elementCount(shape) != operands[0].size())
      fail("cannot reshape ", bracketed(operands[0].shape()), " to ", bracketed(shape));
    return operands[0].reshaped(shape);
  }

  Tensor operator()(TransposeOp op) const { return operands[0].transposed(op.getPermutation()); }

  Tensor operator()(BroadcastOp) const { return broadcastOperand(0); }

  Tensor operator()(SliceOp op) const {
    const Tensor &input = operands[0];
    Extents starts = bindings(op.getStarts()), strides = denseStrides(input.shape());
    int64_t offset = 0;
    for (auto [axis, step] : llvm::enumerate(op.getSteps())) {
      auto [first, last] = std::minmax({starts[axis], starts[axis] + (shape[axis] - 1) * step});
      if (shape[axis] > 0 && (first < 0 || last >= input.shape()[axis]))
        fail("a slice leaves axis ", axis, " of ", bracketed(input.shape()));
      offset += starts[axis] * strides[axis];
      strides[axis] *= step;
    }
    return input.strided(shape, strides, offset);
  }

  Tensor operator()(PadOp op) const {
    Extents low = bindings(op.getLow());
    for (auto [before, extent, padded] : llvm::zip(low, operands[0].shape(), shape))
      if (before < 0 || before + extent > padded)
        fail("cannot pad ", bracketed(operands[0].shape()), " to ", bracketed(shape));
    std::array value{op.getValue().convertToDouble()};
    Tensor result = Tensor::fromValues(ElementType::F64, {}, value)
                        .cast(type)
                        .strided(shape, Extents(shape.size(), 0));
    insert(operands[0], result, low);
    return result;
  }

  Tensor operator()(ConcatOp op) const {
    Tensor result = Tensor::uninitialized(type, shape);
    Extents origin(shape.size(), 0);
    for (const Tensor &input : operands) {
      insert(input, result, origin);
      origin[op.getAxis()] += input.shape()[op.getAxis()];
    }
    return result;
  }

  Tensor operator()(GatherOp) const {
    Tensor result = Tensor::uninitialized(type, shape);
    Extents offsets = locate(operands[0].shape(), operands.subspan(1), shape);
    for (auto [index, offset] : llvm::enumerate(offsets))
      copyElement(operands[0], offset, result, index);
    return result;
  }

  Tensor operator()(ScatterOp op) const {
    Tensor result = Tensor::fromBytes(type, shape, operands[0].bytes());
    Extents offsets = locate(shape, operands.subspan(2), operands[1].shape());
    std::optional<ReduceKind> kind = op.getKind();
    dispatch(type, [&]<typename T>(T) {
      for (auto [offset, update] : llvm::zip_equal(offsets, operands[1].values<T>())) {
        T &target = result.values<T>()[offset];
        target = kind ? static_cast<T>(apply(combinerOf(*kind), Wide<T>(target), Wide<T>(update)))
                      : update;
      }
    });
    return result;
  }

  Tensor operator()(SortOp op) const {
    Tensor result = Tensor::uninitialized(type, operands[0].shape());
    int64_t length = result.shape()[op.getAxis()];
    if (shape[op.getAxis()] > length)
      fail("cannot take ", shape[op.getAxis()], " of ", length, " indices");
    int64_t stride = denseStrides(shape)[op.getAxis()];
    dispatch(operands[0].type(), [&]<typename T>(T) {
      for (int64_t line = 0; line * length < result.size(); ++line) {
        int64_t first = line / stride * stride * length + line % stride;
        auto key = [&](int64_t index) {
          auto value = Wide<T>(operands[0].values<T>()[first + index * stride]);
          return std::isnan(value) ? std::pair(1, Wide<T>(0)) : std::pair(0, value);
        };
        Extents order = axisRange(0, length);
        llvm::sort(order, [&](int64_t lhs, int64_t rhs) {
          return key(lhs) == key(rhs) ? lhs < rhs : (key(lhs) < key(rhs)) != op.getDescending();
        });
        for (auto [place, index] : llvm::enumerate(order))
          result.values<int64_t>()[first + place * stride] = index;
      }
    });
    return result.strided(shape, denseStrides(result.shape()));
  }

  Tensor operator()(ReduceOp op) const {
    Tensor result = operands[0];
    for (int64_t axis : op.getAxes())
      result = accumulate(op.getKind(), result, axis, /*keepsAll=*/false);
    return result;
  }

  Tensor operator()(ScanOp op) const {
    return accumulate(op.getKind(), operands[0], op.getAxis(), /*keepsAll=*/true);
  }
};

} // namespace

Tensor evaluate(Operation *op, std::span<const Tensor> operands, const Bindings &bindings) {
  return llvm::TypeSwitch<Operation *, Tensor>(op)
      .Case<ConstantOp, IotaOp, UnaryOp, BinaryOp, CompareOp, SelectOp, CastOp, ReshapeOp,
            TransposeOp, BroadcastOp, SliceOp, PadOp, ConcatOp, GatherOp, ScatterOp, ReduceOp,
            ScanOp, SortOp>([&](auto primitive) {
        TensorType type = primitive.getType();
        return Evaluator{operands, bindings, bindings(type.getShape()),
                         type.getHostType()}(primitive);
      })
      .Default([](Operation *other) -> Tensor {
        fail("expected a primitive of hir, but found ", other->getName().getStringRef().str());
      });
}

} // namespace itc::hir
