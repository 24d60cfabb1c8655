//===- Epilogue.h - What a kernel does with its sums ----------------------===//

#pragma once

#include "MapEvaluator.h"

namespace itc::codegen {

/// A step's epilogue on one vector of channels, for any number of rows.
class Epilogue {
public:
  /// Computes what depends on the channels alone.
  Epilogue(KernelEmitter &emit, const Step &step, Expr channel, Lanes lanes);

  /// Takes the sums of each of the step's products, at a place along all axes but the last.
  /// Without an epilogue they are stored as they are.
  void finish(llvm::ArrayRef<Coordinate> row, Exprs sums) const;

private:
  KernelEmitter *emit;
  const Step *step;
  Points channels;
  llvm::SmallVector<mlir::Value> arguments;
  MapEvaluator::Bindings fixed;
};

} // namespace itc::codegen
