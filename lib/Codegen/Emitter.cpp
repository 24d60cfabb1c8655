//===- Emitter.cpp - Loops, pointers and vectors in one function ----------===//

#include "Emitter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

Emitter::Emitter(MLIRContext *context, const Target &target, ArrayRef<Type> parameters)
    : mir::ExprBuilder(UnknownLoc::get(context), context), target(target) {
  auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), parameters);
  function = LLVM::LLVMFuncOp::create(*this, "unnamed", type, LLVM::Linkage::Internal);
  setInsertionPointToEnd(function->addEntryBlock(*this));
}

OwningOpRef<LLVM::LLVMFuncOp> Emitter::finish() {
  LLVM::ReturnOp::create(*this, ValueRange());
  return std::move(function);
}

Value Emitter::atEntry(function_ref<Value()> body) {
  InsertionGuard guard(*this);
  setInsertionPointToStart(&function->front());
  return body();
}

void Emitter::call(LLVM::LLVMFuncOp callee, ValueRange arguments) {
  LLVM::CallOp::create(*this, callee, arguments);
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

Expr Emitter::symbol(const std::string &) {
  llvm_unreachable("this function has no symbolic sizes");
}

Expr Emitter::size(const Dim &dim) {
  auto combine = [](Dim::Kind kind, Expr lhs, Expr rhs) {
    if (kind == Dim::Kind::FloorDiv)
      return Expr::combine<arith::FloorDivSIOp>(lhs, select(equal(rhs, 0), rhs + 1, rhs));
    return kind == Dim::Kind::Min ? Expr::combine<arith::MinSIOp>(lhs, rhs)
                                  : Expr::combine<arith::MaxSIOp>(lhs, rhs);
  };
  return dim.evaluate<Expr>([&](int64_t number) { return index(number); },
                            [&](const std::string &name) { return symbol(name); }, combine);
}

std::pair<Expr, Expr> Emitter::divide(Expr value, const Dim &divisor) {
  // Nothing is counted over an empty axis, but LLVM must not see a division by zero.
  Expr by = size(divisor == 0 ? 1 : divisor);
  Expr quotient = Expr::combine<arith::DivUIOp>(value, by);
  return {quotient, value - quotient * by};
}

Expr Emitter::offsetOf(const Layout &layout, ArrayRef<int64_t> axes, Expr flat) {
  // Axes that merge need no division between them.
  size_t split = 0;
  while (!layout.mergedStride(axes.drop_front(split)))
    ++split;
  ArrayRef<int64_t> inner = axes.drop_front(split);
  Expr stride = size(layout.mergedStride(inner).value_or(0));
  if (split == 0)
    return flat * stride;
  auto [outer, within] = divide(flat, product(permuted(layout.sizes, inner)));
  return offsetOf(layout, axes.take_front(split), outer) + within * stride;
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

Expr Emitter::splat(const Expr &value, int64_t width, Type literalType) {
  return value.as(*this, VectorType::get(width, literalType ? literalType : getF32Type()));
}

Expr Emitter::laneNumbers(int64_t width, Type type) {
  auto numbers = llvm::map_to_vector(
      llvm::seq(width), [&](int64_t lane) -> Attribute { return getIntegerAttr(type, lane); });
  return {*this, arith::ConstantOp::create(
                     *this, DenseElementsAttr::get(VectorType::get(width, type), numbers))};
}

Expr Emitter::shuffle(Expr lhs, Expr rhs, ArrayRef<int64_t> picks) {
  return {*this, vector::ShuffleOp::create(*this, lhs.getValue(), rhs.getValue(), picks)};
}

ExprList Emitter::split(Expr vector) {
  ExprList registers;
  for (int64_t first = 0; first < vector.getLanes(); first += target.lanes)
    registers.push_back(shuffle(vector, vector, axisRange(first, first + target.lanes)));
  return registers;
}

Expr Emitter::join(Exprs registers) {
  if (registers.size() == 1)
    return registers.front();
  size_t half = registers.size() / 2;
  return shuffle(join(registers.take_front(half)), join(registers.drop_front(half)),
                 axisRange(0, std::ssize(registers) * registers.front().getLanes()));
}

Expr Emitter::reinterpret(Expr vector, unsigned bits) {
  int64_t lanes = vector.getLanes() * vector.getElementType().getIntOrFloatBitWidth() / bits;
  return {*this, createOrFold<vector::BitCastOp>(VectorType::get(lanes, getIntegerType(bits)),
                                                 vector.getValue())};
}

Expr Emitter::intrinsic(StringRef name, unsigned resultBits, ValueRange operands) {
  auto type = VectorType::get(target.lanes * 32 / resultBits, getIntegerType(resultBits));
  return {*this,
          LLVM::CallIntrinsicOp::create(*this, type, getStringAttr(name), operands).getResult(0)};
}

Expr Emitter::reduceLanes(vector::CombiningKind kind, Expr vector) {
  return {*this, vector::ReductionOp::create(*this, kind, vector.getValue(),
                                             arith::FastMathFlags::reassoc)};
}

Expr Emitter::toFloat(Expr value, bool isUnsigned) {
  if (isa<FloatType>(value.getElementType()))
    return value.convert<arith::ExtFOp>(getF32Type());
  return (isUnsigned ? value.convert<arith::ExtUIOp>(getI32Type()) : value)
      .convert<arith::SIToFPOp>(getF32Type());
}

Lanes Emitter::firstLanes(Expr count, int64_t width) {
  if (count.getConstant() >= width)
    return {width};
  Expr bounded = min(index(count), width).convert<arith::TruncIOp>(getI32Type());
  return {width, laneNumbers(width, getI32Type()) < bounded};
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

static ExprList wrap(Emitter &emit, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) { return Expr(emit, value); });
}

ExprList Emitter::loop(Expr begin, Expr end, Expr step, Exprs initial,
                       function_ref<ExprList(Expr, Exprs)> body) {
  if (begin.getConstant() && end.getConstant() && end.getConstant() <= begin.getConstant())
    return ExprList(initial);
  // LLVM would find this out too late to fold the counter into addresses.
  if (begin.getConstant() == 0 && end.getConstant() == 1 && step.getConstant() == 1)
    return body(index(0), initial);
  // The body is built by this builder, which `scf.for` hands to the callback.
  auto op = scf::ForOp::create(
      *this, index(begin), index(end), index(step), llvm::to_vector_of<Value>(initial),
      [&](OpBuilder &, Location, Value counter, ValueRange carried) {
        scf::YieldOp::create(
            *this, llvm::to_vector_of<Value>(body({*this, counter}, wrap(*this, carried))));
      });
  return wrap(*this, op.getResults());
}

ExprList Emitter::loopWhile(Exprs initial, function_ref<Expr(Exprs)> condition,
                            function_ref<ExprList(Exprs)> body) {
  auto values = llvm::to_vector_of<Value>(initial);
  auto op = scf::WhileOp::create(
      *this, ValueRange(values).getTypes(), values,
      [&](OpBuilder &, Location, ValueRange carried) {
        scf::ConditionOp::create(*this, condition(wrap(*this, carried)).getValue(), carried);
      },
      [&](OpBuilder &, Location, ValueRange carried) {
        scf::YieldOp::create(*this, llvm::to_vector_of<Value>(body(wrap(*this, carried))));
      });
  return wrap(*this, op.getResults());
}

void Emitter::loop(Expr begin, Expr end, Expr step, function_ref<void(Expr)> body) {
  loop(begin, end, step, {}, [&](Expr counter, Exprs) {
    body(counter);
    return ExprList();
  });
}

void Emitter::when(Expr condition, function_ref<void()> then, function_ref<void()> otherwise) {
  if (std::optional<int64_t> known = condition.getConstant()) {
    if (function_ref<void()> taken = *known != 0 ? then : otherwise)
      taken();
    return;
  }
  auto op = scf::IfOp::create(*this, condition.getValue(),
                              /*withElseRegion=*/static_cast<bool>(otherwise));
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.thenBlock());
  then();
  if (otherwise) {
    setInsertionPointToStart(op.elseBlock());
    otherwise();
  }
}

/// Calls `body` in a loop over whole vectors, and in one of at most one turn over
/// the rest.
static ExprList stripLoops(Emitter &emit, Expr length, int64_t width, Exprs initial,
                           function_ref<ExprList(Expr, Lanes, Exprs)> body) {
  Expr rest = emit.divide(emit.index(length), width).second;
  ExprList carried = emit.loop(0, length - rest, width, initial,
                               [&](Expr at, Exprs values) { return body(at, {width}, values); });
  return emit.loop(0, min(rest, 1), 1, carried, [&](Expr, Exprs values) {
    return body(length - rest, emit.firstLanes(rest, width), values);
  });
}

void Emitter::strips(Expr length, int64_t width, function_ref<void(Expr, Lanes)> body) {
  stripLoops(*this, length, width, {}, [&](Expr at, Lanes lanes, Exprs) {
    body(at, lanes);
    return ExprList();
  });
}

Expr Emitter::strips(Expr length, int64_t width, Expr initial,
                     function_ref<Expr(Expr, Lanes, Expr)> body) {
  return stripLoops(*this, length, width, initial, [&](Expr at, Lanes lanes, Exprs carried) {
    return ExprList{body(at, lanes, carried[0])};
  })[0];
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Pointer Pointer::operator+(const Expr &elements) const {
  // A vector of zeros still makes a vector of addresses.
  if (elements.getConstant() == 0 && !(elements.getValue() && elements.isVector()))
    return *this;
  Expr offset = emitter->index(elements);
  Type type = address.getType();
  if (auto vector = dyn_cast<VectorType>(offset.getType()))
    type = VectorType::get(vector.getShape(), type);
  return {emitter,
          LLVM::GEPOp::create(*emitter, type, emitter->storedType(element), address,
                              ValueRange{offset.getValue()}),
          element};
}

Pointer Emitter::stack(Type element, int64_t count) {
  constexpr unsigned cacheLine = 64;
  return pointer(atEntry([&] {
                   return LLVM::AllocaOp::create(*this, pointerType(), element, index(count),
                                                 cacheLine);
                 }),
                 element);
}

Expr Emitter::fromStored(Value value, Type element) {
  Expr stored(*this, value);
  return element.isInteger(1) ? Expr::combine<arith::CmpIOp>(stored, 0, arith::CmpIPredicate::ne)
                              : stored;
}

Expr Emitter::toStored(Expr value) {
  return value.convert<arith::ExtUIOp>(storedType(value.getElementType()));
}

Value Emitter::maskOf(Lanes lanes) {
  return lanes.mask ? lanes.mask : splat(1, lanes.width, getI1Type()).getValue();
}

/// No access claims an alignment: the caller's arrays may have none.
static constexpr unsigned anyAlignment = 1;

Expr Emitter::load(const Pointer &from) {
  return fromStored(
      LLVM::LoadOp::create(*this, storedType(from.element), from.address, anyAlignment),
      from.element);
}

Expr Emitter::load(const Pointer &from, Lanes lanes, const Dim &stride) {
  if (stride == 0)
    return splat(load(from), lanes.width);
  if (stride != 1)
    return gather(from, laneNumbers(lanes.width, getI64Type()) * size(stride), lanes);
  auto type = VectorType::get(lanes.width, storedType(from.element));
  if (!lanes.mask)
    return fromStored(LLVM::LoadOp::create(*this, type, from.address, anyAlignment), from.element);
  return fromStored(LLVM::MaskedLoadOp::create(*this, type, from.address, lanes.mask,
                                               mir::constant(*this, type, 0), anyAlignment),
                    from.element);
}

Expr Emitter::gather(const Pointer &from, Expr offsets, Lanes lanes) {
  auto type = VectorType::get(lanes.width, storedType(from.element));
  Value zeros = mir::constant(*this, type, 0);
  return fromStored(LLVM::masked_gather::create(*this, type, (from + offsets).address,
                                                maskOf(lanes), ValueRange(zeros), anyAlignment),
                    from.element);
}

void Emitter::store(Expr value, const Pointer &to) {
  LLVM::StoreOp::create(*this, toStored(value.as(*this, to.element)), to.address, anyAlignment);
}

void Emitter::store(Expr value, const Pointer &to, Lanes lanes, const Dim &stride) {
  Expr stored = toStored(splat(value, lanes.width, to.element));
  // A stride of 0 belongs to an axis of one element, and so to one live lane.
  if (stride != 1 && stride != 0) {
    Pointer addresses = to + laneNumbers(lanes.width, getI64Type()) * size(stride);
    LLVM::masked_scatter::create(*this, stored, addresses.address, maskOf(lanes), anyAlignment);
  } else if (lanes.mask) {
    LLVM::MaskedStoreOp::create(*this, stored, to.address, lanes.mask, anyAlignment);
  } else {
    LLVM::StoreOp::create(*this, stored, to.address, anyAlignment);
  }
}
