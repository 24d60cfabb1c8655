//===- RowBlock.h - Where a task's rows lie in each tensor ----------------===//

#pragma once

#include "../Emitter.h"

namespace itc::codegen {

/// Consecutive rows of a domain, counted over all axes but its last. In a padded or strided
/// tensor it takes divisions to find a row, so a task finds each once, and keeps them in a table.
class RowBlock {
public:
  /// There are at most `capacity` rows. Tables are filled where `emit` stands now.
  RowBlock(Emitter &emit, llvm::ArrayRef<Dim> sizes, Expr first, Expr count, int64_t capacity);

  /// The offset of each row, in a tensor whose first strides are `strides`.
  Pointer tableFor(llvm::ArrayRef<Dim> strides);
  /// The offset of one, by its number in the domain.
  Expr offsetOf(llvm::ArrayRef<Dim> strides, Expr row);

private:
  Layout layoutFor(llvm::ArrayRef<Dim> strides) const;
  void fill(const Pointer &table, const Layout &layout);

  Emitter &emit;
  Shape sizes;
  Expr first, count;
  int64_t capacity;
  mlir::Operation *anchor;
  llvm::SmallVector<std::pair<Shape, Pointer>> tables;
};

} // namespace itc::codegen
