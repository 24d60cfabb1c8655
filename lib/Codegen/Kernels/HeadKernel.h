//===- HeadKernel.h - What the forms of attention share -------------------===//

#pragma once

#include "Panels.h"
#include "Polynomials.h"

namespace itc::codegen {

/// One head of one sequence. The buffers' layouts are `[B, H, S, ...]`, and their addresses
/// are those of this head.
struct Head {
  Buffer query, key, value, output;
  std::optional<Buffer> mask;
  float scale;
  Expr queries, keys;
  /// A bound on `keys`, for the scratch memory.
  Dim mostKeys;
};

class HeadKernel {
public:
  virtual ~HeadKernel() = default;
  HeadKernel(const HeadKernel &) = delete;
  HeadKernel &operator=(const HeadKernel &) = delete;

  /// In floats.
  Dim scratchSize() const;
  /// Computes the results of the queries from `begin` up to `end`.
  void run(Pointer scratch, Expr begin, Expr end);

protected:
  HeadKernel(KernelEmitter &emit, const Head &head);

  virtual void pack() = 0;
  /// Computes one tile of queries.
  virtual void attend(Expr first, Expr rows) = 0;

  /// Makes `matrix` a part of the scratch memory, once `run` has that.
  void declare(Matrix &matrix, const Dim &rows, const Dim &stride);
  Pointer rowOf(const Buffer &buffer, Expr row) const;
  /// Multiplies a tile of rows by `columns` columns, rounded up to whole vectors.
  void multiply(TileKind kind, Expr rows, const Matrix &lhs, Expr steps, const Matrix &rhs,
                Expr columns, const Matrix &product);
  /// Stores a row of the tile's scores, which `scoreAt` makes from the mask's term, and notes the
  /// largest. Each pass over a row ends in a long chain of dependent instructions, so all rows
  /// should take one pass before any takes the next.
  void maskScores(Expr first, Expr row, llvm::function_ref<Expr(Expr key, Expr bias)> scoreAt);
  /// In every lane.
  Expr largestScore(Expr row) { return emit.load(maxima + row * lanes, {lanes}); }
  Expr numeratorAt(const Pointer &score, Expr largest, Accuracy accuracy);
  Expr denominatorOf(Expr sums);
  /// The largest lane, in every lane. None may be NaN.
  Expr largestLane(Expr vector);
  /// Writes `mixed`, which holds `sumType`, times each row's entry of `factors`.
  void storeResults(Expr first, Expr rows, mlir::Type sumType);

  KernelEmitter &emit;
  const Head &head;
  const int64_t lanes;
  const Dim depth, features, keyStride, featureStride;
  Matrix scores, mixed;
  Pointer factors;

private:
  struct Area {
    Matrix *matrix;
    Dim rows, stride;
  };
  llvm::SmallVector<Area> areas;
  Pointer maxima;
};

/// Attention whose two products are of integers. Values and their weights have 16 bits, and
/// queries and keys `keyBits`, which is 8 or 16.
std::unique_ptr<HeadKernel> createWordKernel(KernelEmitter &emit, const Head &head, int keyBits);

} // namespace itc::codegen
