//===- MapEvaluator.h - A map's region on a vector of points --------------===//

#pragma once

#include "Kernels.h"
#include "RowBlock.h"

namespace itc::codegen {

/// A place along some axes of a domain, counted over them in row-major order.
struct Coordinate {
  llvm::SmallVector<int64_t> axes;
  Expr flat;
  /// If the axes are those of a block of rows, and the place is in it.
  RowBlock *block = nullptr;
};

/// Consecutive points of a domain, one in each lane. They run along the last
/// coordinate, whose axes have one stride in every tensor.
struct Points {
  llvm::SmallVector<Coordinate> coordinates;
  Lanes lanes;

  /// The offset of the first point.
  Expr offsetIn(Emitter &emit, const Layout &layout) const;
  /// The distance between two points.
  Dim strideIn(const Layout &layout) const {
    return layout.mergedStride(coordinates.back().axes).value_or(0);
  }
};

/// The layout whose offset at each point is the position along `axis`.
Layout positionAlong(const Shape &domain, int64_t axis);

/// Emits those ops of a region that a value needs, once each. A value that is the
/// same in all lanes stays a scalar.
class MapEvaluator {
public:
  using Bindings = llvm::DenseMap<mlir::Value, Expr>;

  /// `known` gives the values that are not to be computed here: reductions, and the
  /// sums that an epilogue takes.
  MapEvaluator(KernelEmitter &emit, mir::MapOp map, Points points, Bindings known = Bindings())
      : emit(emit), map(map), points(std::move(points)), known(std::move(known)) {}

  Expr evaluate(mlir::Value value);
  /// Computes and stores a result of the map.
  void store(mlir::OpResult result);

private:
  Expr compute(mlir::Operation *op);
  Expr readInput(mlir::Value tensor);
  Expr readElement(mir::ElementOp op);

  KernelEmitter &emit;
  mir::MapOp map;
  Points points;
  Bindings known;
};

} // namespace itc::codegen
