//===- Tile.cpp - The register tile ---------------------------------------===//

#include "Tile.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

static constexpr int64_t cacheLine = 64;

//===----------------------------------------------------------------------===//
// Dot instructions
//===----------------------------------------------------------------------===//

/// The same bits as lanes of another width.
static Expr reinterpret(Emitter &emit, Expr value, unsigned bits) {
  auto type = VectorType::get(emit.target.lanes * 32 / bits, emit.getIntegerType(bits));
  return {emit, emit.createOrFold<vector::BitCastOp>(type, value.getValue())};
}

static Expr intrinsic(Emitter &emit, StringRef name, unsigned resultBits, ValueRange operands) {
  auto type = VectorType::get(emit.target.lanes * 32 / resultBits, emit.getIntegerType(resultBits));
  return {
      emit,
      LLVM::CallIntrinsicOp::create(emit, type, emit.getStringAttr(name), operands).getResult(0)};
}

static Expr addNeighbours(Emitter &emit, Expr value) {
  auto halves = vector::DeinterleaveOp::create(emit, value.getValue());
  return Expr(emit, halves.getRes1()) + Expr(emit, halves.getRes2());
}

/// The 32-bit sums of neighbouring products of unsigned and signed bytes.
static Expr emulatePairs(Emitter &emit, Expr inputs, Expr weights) {
  Type i32 = emit.getI32Type();
  return addNeighbours(emit, reinterpret(emit, inputs, 8).convert<arith::ExtUIOp>(i32) *
                                 reinterpret(emit, weights, 8).convert<arith::ExtSIOp>(i32));
}

/// `vpdpbusd`
static Expr dotQuads(Emitter &emit, Expr sums, Expr inputs, Expr weights) {
  if (emit.target.emulated)
    return sums + addNeighbours(emit, emulatePairs(emit, inputs, weights));
  return intrinsic(emit, cat("llvm.x86.avx512.vpdpbusd.", 32 * emit.target.lanes), 32,
                   {sums, reinterpret(emit, inputs, 8), reinterpret(emit, weights, 8)});
}

/// `vpmaddubsw`
static Expr dotBytePairs(Emitter &emit, Expr inputs, Expr weights) {
  if (emit.target.emulated)
    return min(max(emulatePairs(emit, inputs, weights), INT16_MIN), INT16_MAX)
        .convert<arith::TruncIOp>(emit.getI16Type());
  return intrinsic(emit, "llvm.x86.avx2.pmadd.ub.sw", 16,
                   {reinterpret(emit, inputs, 8), reinterpret(emit, weights, 8)});
}

/// `vpmaddwd`
static Expr dotWordPairs(Emitter &emit, Expr lhs, Expr rhs) {
  Type i32 = emit.getI32Type();
  if (emit.target.emulated)
    return addNeighbours(emit, lhs.convert<arith::ExtSIOp>(i32) * rhs.convert<arith::ExtSIOp>(i32));
  return intrinsic(emit, "llvm.x86.avx2.pmadd.wd", 32, {lhs, rhs});
}

/// An empty instruction that LLVM cannot move sums across. Left alone it multiplies
/// everything first, and runs out of registers.
static Expr pin(Emitter &emit, Expr sums) {
  if (emit.target.emulated)
    return sums;
  return {emit, LLVM::InlineAsmOp::create(emit, sums.getType(), ValueRange{sums.getValue()}, "",
                                          "=x,0", /*has_side_effects=*/true,
                                          /*is_align_stack=*/false, LLVM::TailCallKind::None,
                                          nullptr, nullptr)
                    .getRes()};
}

/// The low or the high byte of each 16-bit lane, as a 16-bit integer.
static Expr widenBytes(Emitter &emit, Expr bytes, bool high, bool isSigned) {
  Expr words = reinterpret(emit, bytes, 16);
  if (!high)
    words = Expr::combine<arith::ShLIOp>(words, 8);
  return isSigned ? Expr::combine<arith::ShRSIOp>(words, 8)
                  : Expr::combine<arith::ShRUIOp>(words, 8);
}

//===----------------------------------------------------------------------===//
// The tile
//===----------------------------------------------------------------------===//

/// Adds one step's products to `sums`, which holds `kind.vectors` for each row.
static ExprList emitStep(Emitter &emit, const TileKind &kind, ArrayRef<Pointer> inputs,
                         const Pointer &panel, ExprList sums) {
  int64_t lanes = emit.target.lanes;
  auto accumulate = [&](function_ref<Expr(Expr)> prepareInput,
                        function_ref<Expr(Expr)> prepareWeights,
                        function_ref<Expr(Expr, Expr, Expr)> add) {
    ExprList weights;
    for (int64_t column = 0; column < kind.vectors; ++column)
      weights.push_back(prepareWeights(emit.load(panel + column * lanes, {lanes})));
    for (auto [row, address] : llvm::enumerate(inputs)) {
      Expr input = prepareInput(emit.splat(emit.load(address), lanes));
      for (auto [sum, weight] :
           llvm::zip(MutableArrayRef(sums).drop_front(row * kind.vectors), weights))
        sum = add(sum, input, weight);
    }
  };
  auto same = [](Expr value) { return value; };

  if (!kind.integer) {
    accumulate(
        same, [&](Expr weights) { return emit.toFloat(weights); },
        [](Expr sum, Expr input, Expr weights) { return fma(input, weights, sum); });
  } else if (emit.target.dot == DotKind::Quads) {
    accumulate(same, same, [&](Expr sum, Expr input, Expr weights) {
      return dotQuads(emit, sum, input, weights);
    });
  } else if (!kind.pairsOverflow) {
    accumulate(same, same, [&](Expr sum, Expr input, Expr weights) {
      return pin(emit, sum + dotWordPairs(emit, dotBytePairs(emit, input, weights),
                                          emit.splat(1, 2 * lanes, emit.getI16Type())));
    });
  } else {
    for (bool high : {false, true})
      accumulate([&](Expr input) { return widenBytes(emit, input, high, /*isSigned=*/false); },
                 [&](Expr weights) { return widenBytes(emit, weights, high, /*isSigned=*/true); },
                 [&](Expr sum, Expr input, Expr weights) {
                   return pin(emit, sum + dotWordPairs(emit, input, weights));
                 });
  }
  return sums;
}

int64_t codegen::mostPrefetchBytes(const Target &target, const TileKind &kind) {
  int64_t stepBytes = kind.vectors * target.lanes * kind.depthPerStep() * byteWidth(kind.weights);
  return stepBytes > cacheLine ? 2 * cacheLine : cacheLine;
}

static void emitTile(Emitter &emit, const TileKind &kind, const TileCall &call, int64_t rows) {
  int64_t lanes = emit.target.lanes;
  // Four bytes of the input, or of a column, are loaded as one lane.
  Type lane = kind.integer ? Type(emit.getI32Type()) : emit.getF32Type();
  Type weight = kind.integer ? lane : hir::toMLIRType(emit.getContext(), kind.weights);
  SmallVector<Pointer> starts;
  for (int64_t row = 0; row < rows; ++row)
    starts.push_back(call.input + emit.load(call.rowOffsets + row));

  // Each loop carries the sums, then the panel's address and the one to fetch.
  ExprList state(rows * kind.vectors, emit.splat(0, lanes, lane));
  state.append({{emit, call.panel.address}, {emit, call.upcoming.address}});
  state = emit.loop(0, call.taps, 1, state, [&](Expr tap, Exprs outer) {
    Expr first = emit.load(call.tapOffsets + tap);
    return emit.loop(first, first + call.steps * kind.depthPerStep(), kind.depthPerStep(), outer,
                     [&](Expr offset, Exprs inner) {
                       Pointer panel = emit.pointer(inner[inner.size() - 2], emit.getI8Type());
                       Pointer upcoming = emit.pointer(inner.back(), emit.getI8Type());
                       for (int64_t line = 0; line < mostPrefetchBytes(emit.target, kind);
                            line += cacheLine)
                         LLVM::Prefetch::create(emit, (upcoming + line).address, /*rw=*/0,
                                                /*hint=*/2, /*cache=*/1);
                       auto inputs = llvm::map_to_vector(
                           starts, [&](const Pointer &start) { return (start + offset).as(lane); });
                       ExprList next = emitStep(emit, kind, inputs, panel.as(weight),
                                                ExprList(inner.drop_back(2)));
                       next.append({{emit, (panel + call.panelStride).address},
                                    {emit, (upcoming + call.upcomingStride).address}});
                       return next;
                     });
  });
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < kind.vectors; ++column)
      emit.store(state[row * kind.vectors + column],
                 call.sums.as(lane) + (call.sumStride * row + column * lanes), {lanes});
}

/// Calls `onExpr` or `onPointer` with each field, in the order of the tile's parameters.
static void forEachField(TileCall &call, function_ref<void(Expr &)> onExpr,
                         function_ref<void(Pointer &)> onPointer) {
  for (Pointer *field :
       {&call.input, &call.rowOffsets, &call.panel, &call.tapOffsets, &call.upcoming, &call.sums})
    onPointer(*field);
  for (Expr *field : {&call.rows, &call.taps, &call.steps, &call.panelStride, &call.sumStride,
                      &call.upcomingStride})
    onExpr(*field);
}

void codegen::callTile(KernelEmitter &emit, const TileKind &kind, const TileCall &call) {
  TileCall fields = call;
  SmallVector<Value> arguments;
  forEachField(
      fields, [&](Expr &field) { arguments.push_back(emit.index(field)); },
      [&](Pointer &field) { arguments.push_back(field.address); });

  std::string name = cat("tile.", kind.integer ? "uint8." : "float32.", kind.weights, ".x",
                         kind.vectors * emit.target.lanes, kind.pairsOverflow ? ".widening" : "");
  auto build = [&] {
    Emitter tile(emit.getContext(), emit.target, llvm::to_vector(ValueRange(arguments).getTypes()));
    unsigned position = 0;
    forEachField(
        fields, [&](Expr &field) { field = tile.parameter(position++); },
        [&](Pointer &field) { field = tile.pointer(tile.parameter(position++), field.element); });
    for (int64_t rows = tileRows; rows > 0; --rows)
      tile.when(equal(fields.rows, rows), [&] { emitTile(tile, kind, fields, rows); });
    return tile.finish();
  };
  emit.call(emit.image.getOrBuild(name, build), arguments);
}

void codegen::multiplyFloats(KernelEmitter &emit, int64_t vectors, Expr rows, const Matrix &lhs,
                             Expr depth, const Matrix &rhs, const Matrix &product) {
  // The first row's offset is 0, and serves as that of the only tap.
  Pointer offsets = emit.stack(emit.getI64Type(), tileRows);
  for (int64_t row = 0; row < tileRows; ++row)
    emit.store(emit.index(lhs.stride) * row, offsets + row);
  callTile(emit, {.vectors = vectors},
           {.rows = rows,
            .input = lhs.data,
            .rowOffsets = offsets,
            .tapOffsets = offsets,
            .taps = 1,
            .steps = depth,
            .panel = rhs.data,
            .panelStride = emit.index(rhs.stride) * byteWidth(ElementType::F32),
            .sums = product.data,
            .sumStride = product.stride,
            .upcoming = rhs.data,
            .upcomingStride = 0});
}
