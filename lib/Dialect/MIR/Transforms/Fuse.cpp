//===- Fuse.cpp - Merge maps that share a domain --------------------------===//

#include "itc/Dialect/MIR/IR/Strided.h"
#include "itc/Dialect/MIR/Transforms/Passes.h"
#include "mlir/Transforms/RegionUtils.h"

namespace itc::mir {
#define GEN_PASS_DEF_FUSEPASS
#include "itc/Dialect/MIR/Transforms/Passes.h.inc"
} // namespace itc::mir

using namespace mlir;
using namespace itc;
using namespace itc::mir;

/// Larger regions gain nothing more, and would make fusion quadratic.
static constexpr size_t mostScalarOps = 256;

static bool areCompatible(MapOp producer, MapOp consumer) {
  if (producer.getShape() != consumer.getShape() || producer->getBlock() != consumer->getBlock() ||
      producer.getBody()->getOperations().size() + consumer.getBody()->getOperations().size() >
          mostScalarOps)
    return false;
  if (producer.getAxis() && consumer.getAxis())
    return producer.getAxis() == consumer.getAxis();
  if (consumer.getAxis())
    return !producer.getEpilogueSource();
  return !producer.getAxis() || !consumer.getEpilogueSource();
}

/// Whether all that reads the producer, but for the consumer's inputs, comes after
/// the consumer.
static bool canSink(MapOp producer, MapOp consumer) {
  return llvm::all_of(producer->getUsers(), [&](Operation *user) {
    return user == consumer ||
           consumer->isBeforeInBlock(consumer->getBlock()->findAncestorOpInBlock(*user));
  });
}

/// Whether all that the consumer reads, but for the producer's results, comes before
/// the producer. A `mir.element` stays below the check of its indices.
static bool canHoist(MapOp producer, MapOp consumer) {
  return consumer.getOps<ElementOp>().empty() && hir::canHoist(consumer, producer) &&
         llvm::all_of(consumer.getInputs(), [&](Value input) {
           Operation *source = input.getDefiningOp();
           return !source || source == producer || source->getBlock() != producer->getBlock() ||
                  source->isBeforeInBlock(producer);
         });
}

/// Replaces both maps by one, at the position of `anchor`.
static MapOp merge(MapOp producer, MapOp consumer, MapOp anchor) {
  llvm::SetVector<Value> inputs;
  for (Value input : llvm::concat<Value>(producer.getInputs(), consumer.getInputs()))
    if (input.getDefiningOp() != producer)
      inputs.insert(input);
  SmallVector<Value> results;
  for (Value result : llvm::concat<Value>(producer.getResults(), consumer.getResults()))
    if (llvm::any_of(result.getUsers(), [&](Operation *user) { return user != consumer; }))
      results.push_back(result);

  ImplicitLocOpBuilder builder(consumer.getLoc(), anchor);
  auto fused = MapOp::create(builder, ValueRange(results).getTypes(), inputs.getArrayRef(),
                             consumer.getDomain(),
                             producer.getAxis() ? producer.getAxisAttr() : consumer.getAxisAttr());
  Block *body = builder.createBlock(&fused.getRegion());
  DenseMap<Value, Value> elements;
  for (Value input : inputs)
    elements[input] = body->addArgument(scalarTypeOf(typeOf(input)), input.getLoc());
  for (MapOp map : {producer, consumer}) {
    IRMapping mapping;
    for (auto [input, argument] : llvm::zip(map.getInputs(), map.getBody()->getArguments()))
      mapping.map(argument, elements.lookup(input));
    for (Operation &op : map.getBody()->without_terminator())
      builder.clone(op, mapping);
    for (auto [result, yielded] : llvm::zip(map.getResults(), map.getYielded()))
      elements[result] = mapping.lookup(yielded);
  }
  YieldOp::create(
      builder, llvm::map_to_vector(results, [&](Value result) { return elements.lookup(result); }));

  for (auto [before, after] : llvm::zip(results, fused.getResults()))
    before.replaceAllUsesWith(after);
  consumer.erase();
  producer.erase();
  return fused;
}

/// Whether all that `map` does is to turn bytes back into floats for other maps. It belongs with
/// those: merged with the bytes' producer, it would have both stored.
static bool restoresBytes(MapOp map) {
  auto isBytes = [](Value value) { return typeOf(value).getHostType() == ElementType::U8; };
  auto isFixed = [](Value value) { return Strided::of(value).base.getDefiningOp<ConstantOp>(); };
  return !map.getAxis() && llvm::none_of(map.getResults(), isBytes) &&
         llvm::all_of(map.getInputs(), [&](Value in) { return isBytes(in) || isFixed(in); }) &&
         llvm::all_of(map->getUsers(), llvm::IsaPred<MapOp>);
}

/// Merges `consumer` with the latest producer that allows it, or returns null.
static MapOp fuseOnce(MapOp consumer) {
  if (restoresBytes(consumer))
    return {};
  SmallVector<MapOp> producers;
  for (Value input : consumer.getInputs())
    if (auto producer = input.getDefiningOp<MapOp>(); producer && areCompatible(producer, consumer))
      producers.push_back(producer);
  llvm::sort(producers, [](MapOp lhs, MapOp rhs) { return rhs->isBeforeInBlock(lhs); });
  for (MapOp producer : producers) {
    // A kernel has one epilogue, and the other's sums would be stored anyway.
    if (Value first = producer.getEpilogueSource(), second = consumer.getEpilogueSource();
        first && second && !canShareKernel(first.getDefiningOp(), second.getDefiningOp()))
      continue;
    if (canHoist(producer, consumer))
      return merge(producer, consumer, producer);
    if (canSink(producer, consumer))
      return merge(producer, consumer, consumer);
  }
  return {};
}

/// Moves constants, and views, as far up as they can go, out of the maps' way.
static void hoistFreeOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    Operation *source = isa<ViewOp>(op) ? op.getOperand(0).getDefiningOp() : nullptr;
    if (source)
      op.moveAfter(source);
    else if (isa<ConstantOp, ViewOp>(op))
      op.moveBefore(&block, block.begin());
  }
}

namespace {
struct Fuse : mir::impl::FusePassBase<Fuse> {
  void runOnOperation() override {
    SmallVector<Block *> blocks;
    getOperation()->walk<WalkOrder::PreOrder>([&](Block *block) {
      if (!isa<MapOp>(block->getParentOp()))
        blocks.push_back(block);
    });
    for (Block &block : llvm::make_pointee_range(blocks)) {
      hoistFreeOps(block);
      // Merging erases only the map in hand and earlier ones.
      for (MapOp map : llvm::to_vector(block.getOps<MapOp>()))
        while ((map = fuseOnce(map)))
          ++numFused;
    }
  }
};
} // namespace
