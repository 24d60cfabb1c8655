//===- SourceNames.h - What the source model calls its tensors ------------===//
//
// The names are debugging information, and live in locations: they change no rewrite and no
// artifact. A name stays with a value for as long as some op computes that value.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <map>

namespace itc::hir {

/// Does nothing for an argument or a constant.
void addName(mlir::Value value, llvm::StringRef name);
llvm::SmallVector<llvm::StringRef> namesOf(mlir::Value value);

/// The location for another op, which must not claim this one's names.
mlir::Location withoutNames(mlir::Location location);

/// Makes rewrites hand names from a value to its replacement, and to no other.
mlir::GreedyRewriteConfig keepingNames();

/// All that the source named, whether or not it has survived.
struct SourceNames {
  static SourceNames of(mlir::ModuleOp module);
  void attachTo(mlir::ModuleOp module) const;

  /// The results of nodes, in order.
  std::vector<std::string> tensors;
  /// The weight of each layer, by the layer's name.
  std::map<std::string, std::string> weights;
  /// The files, beside the model's own, that hold weights.
  std::vector<std::string> files;
};

} // namespace itc::hir
