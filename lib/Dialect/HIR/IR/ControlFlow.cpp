//===- ControlFlow.cpp - Branches, loops and run-time sizes ---------------===//

#include "Constraints.h"
#include "itc/Dialect/HIR/IR/Emitter.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace itc::hir {

static Type rowOf(Type type) {
  const Shape &shape = cast<TensorType>(type).getShape();
  return cast<TensorType>(type).withShape({shape.begin() + 1, shape.end()});
}

/// The carried types, and then a row of each of `stacked`.
static SmallVector<Type> stepTypes(ValueRange carried, ValueRange stacked) {
  SmallVector<Type> types(carried.getTypes());
  llvm::append_range(types, llvm::map_range(stacked.getTypes(), rowOf));
  return types;
}

static bool yields(Region &region, TypeRange types) {
  Block &block = region.front();
  return !block.empty() && isa<YieldOp>(block.back()) &&
         llvm::equal(block.back().getOperandTypes(), types);
}

/// A shape among `types` that has a size which is known only inside `region`.
static std::optional<Shape> findEscapingShape(Region &region, TypeRange types) {
  llvm::StringSet<> bound;
  region.walk([&](BindSizeOp op) { bound.insert(op.getName()); });
  auto isOutside = [&](const Dim &extent) {
    return allSymbols(extent, [&](const std::string &name) { return !bound.contains(name); });
  };
  for (Type type : types)
    if (const Shape &shape = cast<TensorType>(type).getShape(); !llvm::all_of(shape, isOutside))
      return shape;
  return std::nullopt;
}

static bool keepsSizesInside(Operation *op, const char *label) {
  return llvm::all_of(op->getRegions(), [&](Region &region) {
    return Constraints(op).holds(label, !findEscapingShape(region, op->getResultTypes()),
                                 "results without a size that a region binds");
  });
}

LogicalResult IfOp::verify() {
  Constraints op(*this);
  return success(op.hasShape("C1", "the condition", getCondition(), {}) &&
                 op.holds("C2",
                          yields(getThenRegion(), getResultTypes()) &&
                              yields(getElseRegion(), getResultTypes()),
                          "each region to yield the results' types") &&
                 keepsSizesInside(*this, "C3"));
}

LogicalResult WhileOp::verify() {
  Constraints op(*this);
  ValueRange carried = getCarried();
  if (!op.holds("C4",
                llvm::equal(getResults().take_front(carried.size()).getTypes(), carried.getTypes()),
                "the first results to have the carried types"))
    return failure();
  Shape limit = getLimit().value_or(Shape());
  auto hasRows = [&](Value value) {
    return op.holds("C3", !shapeOf(value).empty() && shapeOf(value).front() == limit.front(),
                    limit.front(), " rows, but found ", bracketed(shapeOf(value)));
  };
  Type boolean = TensorType::get(getContext(), Shape(), ElementType::Bool);
  return success(
      op.holds("C1",
               getLimit() ? limit.size() == 1
                          : getConditional() && getSequences().empty() && getStacks().empty(),
               "one limit, or else a condition and no rows") &&
      op.holds("C2",
               !getConditional() || (!carried.empty() && carried.front().getType() == boolean),
               "the first carried value to be a scalar of i1") &&
      llvm::all_of(getSequences(), hasRows) && llvm::all_of(getStacks(), hasRows) &&
      op.holds("C4", llvm::equal(getBody().getArgumentTypes(), stepTypes(carried, getSequences())),
               "the region to take the carried values and a row of each sequence") &&
      op.holds("C4", yields(getRegion(), stepTypes(carried, getStacks())),
               "the region to yield the carried values and a row of each stack") &&
      keepsSizesInside(*this, "C5"));
}

LogicalResult BindSizeOp::verify() {
  Constraints op(*this);
  return success(op.hasShape("C1", "the value", getValue(), {}) &&
                 op.hasLength("C1", "the limit", getLimit().size(), 1));
}

std::string BindSizeOp::getMessage() {
  return cat("the size ", getName().str(), " is {0}, but must be from 0 to {1}");
}

bool canHoist(Operation *op, Operation *to) {
  return op->getBlock() == to->getBlock() &&
         std::none_of(Block::iterator(to), Block::iterator(op), llvm::IsaPred<BindSizeOp>);
}

//===----------------------------------------------------------------------===//
// Emitter
//===----------------------------------------------------------------------===//

static void refuseEscapingShapes(Region &region) {
  if (std::optional<Shape> shape =
          findEscapingShape(region, region.front().back().getOperandTypes()))
    fail("expected a result whose shape is known at compile time, but ", bracketed(*shape),
         " depends on data inside the branch or the loop");
}

void Emitter::within(Region &region, function_ref<void()> body) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(region.empty() ? &region.emplaceBlock() : &region.front());
  body();
}

void Emitter::yield(ValueRange values) { YieldOp::create(builder, location, values); }

SmallVector<Value> Emitter::branch(Value condition, Region &then, Region &otherwise) {
  OperationState state(location, IfOp::getOperationName(), condition,
                       then.front().back().getOperandTypes());
  for (Region *region : {&then, &otherwise}) {
    refuseEscapingShapes(*region);
    state.addRegion()->takeBody(*region);
  }
  return builder.create(state)->getResults();
}

SmallVector<Value> Emitter::loop(const Loop &header,
                                 function_ref<SmallVector<Value>(ValueRange)> body) {
  auto stackOf = [&](Value row) {
    Shape shape = shapeOf(row);
    shape.insert(shape.begin(), *header.limit);
    return shape;
  };
  size_t carried = header.carried.size();
  if (header.limit == Dim(1) && !header.conditional) {
    SmallVector<Value> arguments = header.carried;
    for (Value sequence : header.sequences)
      arguments.push_back(
          reshape(sequence, llvm::cast<TensorType>(rowOf(sequence.getType())).getShape()));
    SmallVector<Value> results = body(arguments);
    for (Value &row : llvm::drop_begin(results, carried))
      row = reshape(row, stackOf(row));
    return results;
  }

  Region region;
  SmallVector<Type> types;
  within(region, [&] {
    for (Type type : stepTypes(header.carried, header.sequences))
      region.addArgument(type, location);
    SmallVector<Value> results = body(region.getArguments());
    for (auto [index, value] : llvm::enumerate(results))
      types.push_back(index < carried ? typeOf(value) : typeOf(value).withShape(stackOf(value)));
    yield(results);
  });
  refuseEscapingShapes(region);
  auto op = WhileOp::create(builder, location, types, header.carried, header.sequences,
                            header.limit ? DimsAttr::get(builder.getContext(), Shape{*header.limit})
                                         : nullptr,
                            header.conditional);
  op.getRegion().takeBody(region);
  return op.getResults();
}

void Emitter::bindSize(StringRef name, Value value, const Dim &limit) {
  BindSizeOp::create(builder, location, name, value, Shape{limit});
}

} // namespace itc::hir
