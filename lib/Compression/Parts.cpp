//===- Parts.cpp - The pieces that an output is assembled from ------------===//
//
// The views, copies and concatenations that end the model are replayed on the pieces' numbers.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "itc/Dialect/MIR/IR/MIROps.h"
#include "itc/Dialect/MIR/IR/Strided.h"
#include "itc/Support/Error.h"

using namespace itc;
using namespace itc::mir;
using namespace mlir;

/// The one tensor that `value` is a rearrangement of, or an elementwise function of.
static Value sourceOf(Value value) {
  if (auto view = value.getDefiningOp<ViewOp>())
    return view.getInput();
  auto map = value.getDefiningOp<MapOp>();
  if (!map || map.getAxis())
    return {};
  auto varying = llvm::filter_to_vector(map.getInputs(), [](Value input) {
    return !Strided::of(input).base.getDefiningOp<ConstantOp>();
  });
  return varying.size() == 1 && shapeOf(varying[0]) == shapeOf(value) ? varying[0] : Value();
}

static bool isAssembled(Value value) {
  while (Value source = sourceOf(value))
    value = source;
  return value.getDefiningOp<ConcatOp>() != nullptr;
}

static Tensor numberParts(Value value, const hir::Bindings &sizes, int32_t &count) {
  Extents shape = sizes(shapeOf(value));
  if (!isAssembled(value)) {
    Tensor numbers = Tensor::uninitialized(ElementType::I32, shape);
    std::ranges::fill(numbers.values<int32_t>(), count++);
    return numbers;
  }
  if (auto concat = value.getDefiningOp<ConcatOp>()) {
    Extents swap = hir::axisRange(0, std::ssize(shape));
    std::swap(swap.front(), swap[concat.getAxis()]);
    auto pieces = llvm::map_to_vector(concat.getInputs(), [&](Value piece) {
      return numberParts(piece, sizes, count).transposed(swap);
    });
    return Tensor::concatenate(pieces).transposed(swap);
  }
  Tensor numbers = numberParts(sourceOf(value), sizes, count);
  auto view = value.getDefiningOp<ViewOp>();
  return view ? numbers.strided(shape, sizes(view.getStrides()), sizes(view.getOffset().front()))
              : numbers;
}

std::optional<Tensor> itc::findParts(Value output, const hir::Bindings &sizes) {
  if (!isAssembled(output))
    return std::nullopt;
  try {
    int32_t count = 0;
    return numberParts(output, sizes, count);
  } catch (const Error &) {
    return std::nullopt;
  }
}
