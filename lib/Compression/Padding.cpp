//===- Padding.cpp - The positions that a model masks ---------------------===//

#include "Padding.h"

#include "itc/Codegen/Backend.h"
#include "itc/Dialect/HIR/IR/Model.h"
#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "itc/Dialect/MIR/IR/Strided.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace itc;
using namespace itc::mir;
using namespace mlir;

/// A score that is lowered by this much has no weight left.
static constexpr float hiddenBelow = -1000;

static AttentionOp firstMaskedSelfAttention(func::FuncOp function) {
  for (AttentionOp op : function.getOps<AttentionOp>())
    if (op.getMask() && shapeOf(op.getMask())[2] == shapeOf(op.getMask())[3])
      return op;
  return {};
}

/// Cuts the function off at `attention`, to return each key's highest mask in the first head.
static void returnHighestMask(func::FuncOp function, AttentionOp attention) {
  ExprBuilder builder(attention.getLoc(), attention);
  auto [base, layout] = Strided::of(attention.getMask());
  Shape domain = hir::withExtent(layout.sizes, 1, 1);
  Value head = Strided{base, layout.slice(Shape(domain.size()), domain)}.build(builder);
  Type type = typeOf(head).withShape(hir::withExtent(domain, 2, 1));
  MapOp highest = buildMap(builder, domain, /*axis=*/2, head, type, [&](Exprs in) {
    return SmallVector<Expr>{reduce(builder, vector::CombiningKind::MAXIMUMF, in[0])};
  });
  Operation *end = func::ReturnOp::create(builder, highest.getResults());
  while (&function.front().back() != end)
    function.front().back().erase();
  function.setType(builder.getFunctionType(function.getArgumentTypes(), type));
  function.removeResAttrsAttr();
  IRRewriter rewriter(function.getContext());
  std::ignore = runRegionDCE(rewriter, function.getBody());
}

Padding::Padding(ModuleOp module) {
  if (!firstMaskedSelfAttention(hir::getMainFunction(module)))
    return;
  OwningOpRef<ModuleOp> copy = module.clone();
  func::FuncOp function = hir::getMainFunction(*copy);
  AttentionOp attention = firstMaskedSelfAttention(function);
  positions = {shapeOf(attention.getMask()).front(), shapeOf(attention.getMask()).back()};
  returnHighestMask(function, attention);
  ThreadPool pool(1);
  executable = codegen::loadOnHost(*copy, pool);
  context.emplace(*executable);
}

std::vector<bool> Padding::findLive(const Sample &sample) {
  std::vector<bool> live;
  if (!context)
    return live;
  Tensor highest = context->run(sample).front();
  for (float value : highest.values<float>())
    live.push_back(!(value < hiddenBelow));
  // Where everything is masked, nothing stands out as padding.
  return llvm::all_equal(live) ? std::vector<bool>() : live;
}

bool Padding::covers(const Shape &shape) const {
  if (positions.empty() || shape.size() < 2)
    return false;
  // With a fixed length, a matrix may as well hold one vector for each sequence.
  bool isSequence = shape.size() > 2 || !positions[1].constant();
  return (isSequence && shape[0] == positions[0] && shape[1] == positions[1]) ||
         (shape.size() == 2 && shape[0] == product(positions));
}
