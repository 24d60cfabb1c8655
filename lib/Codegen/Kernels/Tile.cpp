//===- Tile.cpp - The register tile ---------------------------------------===//

#include "Tile.h"

#include "Dots.h"
#include "Runs.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

static constexpr int64_t cacheLine = 64;

/// Adds each two 16-bit sums to a 32-bit one.
static Expr addNarrow(Emitter &emit, Expr wide, Expr narrow) {
  return dotWordPairs(emit, wide, narrow, emit.splat(1, 2 * emit.target.lanes, emit.getI16Type()));
}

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
  auto addWords = [&](Expr sum, Expr input, Expr weights) {
    return dotWordPairs(emit, sum, input, weights);
  };

  if (!kind.integer) {
    accumulate(
        same, [&](Expr weights) { return emit.toFloat(weights); },
        [](Expr sum, Expr input, Expr weights) { return fma(input, weights, sum); });
  } else if (kind.weights == ElementType::I16) {
    accumulate(same, same, addWords);
  } else if (emit.target.dot != DotKind::SaturatingPairs) {
    auto shifted = [&](Expr input) {
      return Expr::combine<arith::XOrIOp>(
          input, static_cast<int32_t>(inputShift(emit.target) * 0x01010101));
    };
    accumulate(shifted, same, [&](Expr sum, Expr input, Expr weights) {
      return dotQuads(emit, sum, input, weights);
    });
  } else if (kind.narrow == NarrowSums::Runs) {
    accumulate(same, same, [&](Expr sum, Expr input, Expr weights) {
      return pin(emit, sum + dotBytePairs(emit, input, weights));
    });
  } else if (kind.narrow == NarrowSums::Pairs) {
    accumulate(same, same, [&](Expr sum, Expr input, Expr weights) {
      return addNarrow(emit, sum, dotBytePairs(emit, input, weights));
    });
  } else {
    for (bool high : {false, true})
      accumulate([&](Expr input) { return widenBytes(emit, input, high, /*isSigned=*/false); },
                 [&](Expr weights) { return widenBytes(emit, weights, high, /*isSigned=*/true); },
                 addWords);
  }
  return sums;
}

static int64_t mostPrefetchBytes(const Target &target, const TileKind &kind) {
  return kind.stepBytes(target) > cacheLine ? 2 * cacheLine : cacheLine;
}

Expr codegen::shareOfPrefetch(Emitter &emit, const TileKind &kind, Expr tiles) {
  return min((tiles + (kind.stepBytes(emit.target) - 1)) / tiles,
             mostPrefetchBytes(emit.target, kind));
}

namespace {
/// A tile of a known number of rows. Its loops carry the sums, and then the *cursors*: the
/// panel's address and the one to fetch.
class TileBody {
public:
  TileBody(Emitter &emit, const TileKind &kind, const TileCall &call, int64_t rows);
  void emitPlain();
  void emitRuns();

private:
  /// The same registers for every row.
  ExprList forEachRow(function_ref<Expr(int64_t vector)> make) const {
    ExprList row = llvm::map_to_vector(llvm::seq(kind.vectors), make), all;
    for (size_t left = starts.size(); left > 0; --left)
      all.append(row);
    return all;
  }
  ExprList firstCursors() const {
    return {{emit, call.panel.address}, {emit, call.upcoming.address}};
  }
  Pointer addressOfSum(int64_t number) const {
    return call.sums.as(lane) +
           (call.sumStride * (number / kind.vectors) + number % kind.vectors * emit.target.lanes);
  }
  void storeSums(Exprs sums) const;
  /// Takes `steps` steps from the input at `first` on.
  ExprList advance(Expr first, Expr steps, Exprs state);

  Emitter &emit;
  const TileKind &kind;
  const TileCall &call;
  /// Four bytes of the input, or of a column, are loaded as one lane.
  Type lane;
  SmallVector<Pointer> starts;
};
} // namespace

TileBody::TileBody(Emitter &emit, const TileKind &kind, const TileCall &call, int64_t rows)
    : emit(emit), kind(kind), call(call),
      lane(kind.integer ? Type(emit.getI32Type()) : emit.getF32Type()) {
  for (int64_t row = 0; row < rows; ++row)
    starts.push_back(call.input + emit.load(call.rowOffsets + row));
}

void TileBody::storeSums(Exprs sums) const {
  for (auto [number, sum] : llvm::enumerate(sums))
    emit.store(sum, addressOfSum(number), {emit.target.lanes});
}

ExprList TileBody::advance(Expr first, Expr steps, Exprs state) {
  Type weight = kind.integer ? lane : hir::toMLIRType(emit.getContext(), kind.weights);
  int64_t depth = kind.depthPerStep();
  return emit.loop(first, first + steps * depth, depth, state, [&](Expr offset, Exprs carried) {
    Pointer panel = emit.pointer(carried[carried.size() - 2], emit.getI8Type());
    Pointer upcoming = emit.pointer(carried.back(), emit.getI8Type());
    // One row is bound by the loads of its own panel, and fetching only competes with those.
    int64_t fetched = starts.size() > 1 ? mostPrefetchBytes(emit.target, kind) : 0;
    for (int64_t line = 0; line < fetched; line += cacheLine)
      LLVM::Prefetch::create(emit, (upcoming + line).address, /*rw=*/0, /*hint=*/2, /*cache=*/1);
    auto inputs = llvm::map_to_vector(
        starts, [&](const Pointer &start) { return (start + offset).as(lane); });
    ExprList next = emitStep(emit, kind, inputs, panel.as(weight), ExprList(carried.drop_back(2)));
    next.append({{emit, (panel + call.panelStride).address},
                 {emit, (upcoming + call.upcomingStride).address}});
    return next;
  });
}

void TileBody::emitPlain() {
  ExprList state = forEachRow([&](int64_t) { return emit.splat(0, emit.target.lanes, lane); });
  state.append(firstCursors());
  state = emit.loop(0, call.taps, 1, state, [&](Expr tap, Exprs carried) {
    return advance(emit.load(call.tapOffsets + tap), call.steps, carried);
  });
  storeSums(ArrayRef(state).drop_back(2));
}

/// The registers hold a run's 16-bit sums, so the wide ones stay in memory.
void TileBody::emitRuns() {
  int64_t lanes = emit.target.lanes;
  RunTable table(call.runs, kind.vectors * lanes);
  storeSums(forEachRow([&](int64_t vector) { return table.wideStart(vector); }));
  // These loops carry the cursors, the run and the inner one the input's offset.
  ExprList start = firstCursors();
  start.emplace_back(emit, table.first().address);
  emit.loop(0, call.taps, 1, start, [&](Expr tap, Exprs outer) {
    ExprList carried(outer);
    carried.push_back(emit.load(call.tapOffsets + tap));
    Expr end = carried.back() + call.steps * kind.depthPerStep();
    carried = emit.loopWhile(
        carried, [&](Exprs now) { return now[3] < end; },
        [&](Exprs now) {
          Pointer run = emit.pointer(now[2], emit.getI8Type());
          Expr steps = table.lengthOf(run);
          ExprList state =
              forEachRow([&](int64_t vector) { return table.narrowStart(run, vector); });
          LLVM::AssumeOp::create(emit, (now[3] < now[3] + steps * kind.depthPerStep()).getValue());
          state.append({now[0], now[1]});
          state = advance(now[3], steps, state);
          for (auto [number, narrow] : llvm::enumerate(ArrayRef(state).drop_back(2))) {
            Pointer address = addressOfSum(number);
            emit.store(addNarrow(emit, emit.load(address, {lanes}), narrow), address, {lanes});
          }
          return ExprList{state[state.size() - 2],
                          state.back(),
                          {emit, table.after(run).address},
                          now[3] + steps * kind.depthPerStep()};
        });
    carried.pop_back();
    return carried;
  });
}

/// Calls `onExpr` or `onPointer` with each field that a kind of tile takes as a parameter.
static void forEachField(const TileKind &kind, TileCall &call, function_ref<void(Expr &)> onExpr,
                         function_ref<void(Pointer &)> onPointer) {
  for (Pointer *field :
       {&call.input, &call.rowOffsets, &call.panel, &call.tapOffsets, &call.upcoming, &call.sums})
    onPointer(*field);
  for (Expr *field : {&call.rows, &call.taps, &call.steps, &call.upcomingStride})
    onExpr(*field);
  if (kind.narrow == NarrowSums::Runs) {
    onPointer(call.runs);
  } else {
    onExpr(call.panelStride);
    onExpr(call.sumStride);
  }
}

static void callOneTile(KernelEmitter &emit, const TileKind &kind, const TileCall &call) {
  TileCall fields = call;
  SmallVector<Value> arguments;
  forEachField(
      kind, fields, [&](Expr &field) { arguments.push_back(emit.index(field)); },
      [&](Pointer &field) { arguments.push_back(field.address); });

  ElementType input = kind.weights == ElementType::I16 ? kind.weights
                      : kind.integer                   ? ElementType::U8
                                                       : ElementType::F32;
  constexpr std::array suffixes{".widening", "", ".runs"};
  std::string name =
      cat("tile.", input, ".", kind.weights, ".x", kind.vectors * emit.target.lanes,
          suffixes[std::to_underlying(kind.narrow)], kind.mostRows < tileRows ? ".few" : "");
  auto build = [&] {
    Emitter tile(emit.getContext(), emit.target, llvm::to_vector(ValueRange(arguments).getTypes()));
    unsigned position = 0;
    bool hasRuns = kind.narrow == NarrowSums::Runs;
    fields.sumStride = tile.index(kind.vectors * tile.target.lanes);
    fields.panelStride = kind.stepBytes(tile.target);
    forEachField(
        kind, fields, [&](Expr &field) { field = tile.parameter(position++); },
        [&](Pointer &field) { field = tile.pointer(tile.parameter(position++), field.element); });
    for (int64_t rows = kind.mostRows; rows > (hasRuns ? fewRows : 0); --rows)
      tile.when(equal(fields.rows, rows), [&] {
        TileBody body(tile, kind, fields, rows);
        if (hasRuns)
          body.emitRuns();
        else
          body.emitPlain();
      });
    return tile.finish();
  };
  emit.call(emit.image.getOrBuild(name, build), arguments);
}

void codegen::callTile(KernelEmitter &emit, const TileKind &kind, const TileCall &call) {
  if (kind.narrow != NarrowSums::Runs) {
    callOneTile(emit, kind, call);
    return;
  }
  TileKind pairs = kind;
  pairs.narrow = NarrowSums::Pairs;
  RunTable table(call.runs, kind.vectors * emit.target.lanes);
  emit.when((call.rows > fewRows) & table.isFilled(), [&] { callOneTile(emit, kind, call); },
            [&] { callOneTile(emit, pairs, call); });
}

Pointer codegen::stackRowOffsets(Emitter &emit, Expr stride) {
  Pointer offsets = emit.stack(emit.getI64Type(), tileRows);
  for (int64_t row = 0; row < tileRows; ++row)
    emit.store(emit.index(stride) * row, offsets + row);
  return offsets;
}

void codegen::multiplyMatrices(KernelEmitter &emit, const TileKind &kind, Expr rows,
                               const Matrix &lhs, Expr steps, const Matrix &rhs,
                               const Matrix &product) {
  Pointer offsets = stackRowOffsets(emit, emit.index(lhs.stride) * kind.depthPerStep());
  callTile(emit, kind,
           {.rows = rows,
            .input = lhs.data.as(hir::toMLIRType(emit.getContext(), kind.weights)),
            .rowOffsets = offsets,
            .tapOffsets = offsets,
            .taps = 1,
            .steps = steps,
            .panel = rhs.data,
            .panelStride = emit.index(rhs.stride) * byteWidth(ElementType::F32),
            .sums = product.data,
            .sumStride = product.stride,
            .upcoming = rhs.data,
            .upcomingStride = 0});
}
