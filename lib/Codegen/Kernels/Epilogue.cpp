//===- Epilogue.cpp - What a kernel does with its sums --------------------===//

#include "Epilogue.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;
using namespace itc::mir;

Epilogue::Epilogue(KernelEmitter &emit, const Step &step, Expr channel, Lanes lanes)
    : emit(&emit), step(&step),
      channels{{{{typeOf(step.op->getResult(0)).getRank() - 1}, channel}}, lanes} {
  MapOp map = step.epilogue;
  if (!map)
    return;
  for (Operation *op : step.getOps())
    arguments.push_back(map.getBody()->getArgument(op->use_begin()->getOperandNumber()));
  DenseSet<Value> values = map.getChannelValues(arguments);
  MapEvaluator evaluator(emit, map, channels);
  for (Operation &op : *map.getBody())
    for (Value operand : op.getOperands())
      if (values.contains(operand))
        fixed[operand] = evaluator.evaluate(operand);
}

void Epilogue::finish(ArrayRef<Coordinate> row, Exprs sums) const {
  Points points = channels;
  points.coordinates.insert(points.coordinates.begin(), row.begin(), row.end());
  MapOp map = step->epilogue;
  if (!map) {
    Buffer output = emit->buffer(step->op->getResult(0));
    emit->store(sums.front(), output.data + points.offsetIn(*emit, output.layout), points.lanes,
                points.strideIn(output.layout));
    return;
  }
  MapEvaluator::Bindings known = fixed;
  for (auto [argument, sum] : llvm::zip_equal(arguments, sums))
    known[argument] = sum;
  MapEvaluator evaluator(*emit, map, points, std::move(known));
  for (OpResult output : map.getResults())
    evaluator.store(output);
}
