//===- GraphBuilder.h - Builds a model, for any framework's front end -----===//
//
// A front end declares the inputs, applies the functions of Operations.h to the
// `Expr`s that it gets, and declares the outputs. Whatever is wrong with the
// model is thrown as an `Error`.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "itc/Dialect/HIR/IR/Emitter.h"
#include "itc/Dialect/HIR/IR/SourceNames.h"
#include "itc/Frontend/Specialization.h"

#include <set>

namespace itc::frontend {

class GraphBuilder;

/// A tensor in a graph under construction, or null for an absent operand.
class Expr {
public:
  Expr() = default;
  Expr(GraphBuilder &graph, mlir::Value value) : owner(&graph), ssa(value) {}

  explicit operator bool() const { return ssa != nullptr; }
  mlir::Value value() const { return ssa; }
  GraphBuilder &graph() const { return *owner; }
  hir::Emitter emit() const;
  /// Another value in the same graph.
  Expr with(mlir::Value value) const { return {*owner, value}; }

  ElementType type() const { return hir::typeOf(ssa).getHostType(); }
  const Shape &shape() const { return hir::shapeOf(ssa); }
  int64_t rank() const { return std::ssize(shape()); }
  /// An axis, which may count from the end, as counted from the start.
  int64_t axis(int64_t axis) const;
  const Dim &dim(int64_t index) const { return shape()[axis(index)]; }
  /// The extents from `first` on, and those before `last`.
  Shape dimsFrom(int64_t first) const { return {shape().begin() + first, shape().end()}; }
  Shape dimsBefore(int64_t last) const { return {shape().begin(), shape().begin() + last}; }
  /// Throws if there are fewer axes.
  const Expr &expectRankAtLeast(int64_t least) const;

  /// The elements, for operands that must be known at compile time. Each of these
  /// throws if they are not. Sizes may depend on the free dimensions.
  Shape asSizes() const;
  Dim asSize() const;
  Extents asIntegers() const;
  int64_t asInteger() const;
  double asNumber() const;

private:
  GraphBuilder *owner = nullptr;
  mlir::Value ssa;
};

/// Checks `axis` against `rank`, and counts it from the start.
int64_t normalizeAxis(int64_t axis, int64_t rank);
/// The same for distinct axes, which it also sorts.
Extents normalizeAxes(const Extents &axes, int64_t rank);

/// The type that elements of `type` are computed in: float32 for all floats.
inline ElementType computeType(ElementType type) { return isFloat(type) ? ElementType::F32 : type; }

/// Builds the function `@main` of a new module.
class GraphBuilder {
public:
  explicit GraphBuilder(mlir::MLIRContext &context);

  /// The free dimension that a model calls `name`. An empty name makes a new one,
  /// called after `hint`.
  Dim freeDimension(const std::string &name, const std::string &hint);
  Expr addInput(const TensorSpec &spec);
  /// Adds the inputs that `specialization` leaves, and gives constants for the others.
  std::vector<Expr> addInputs(std::vector<TensorSpec> specs, const Specialization &specialization);
  /// Floats are converted to `declaredType` if that is a float type too.
  void addOutput(const std::string &name, Expr value, ElementType declaredType);
  mlir::OwningOpRef<mlir::ModuleOp> finish();

  /// Names the node that the next ops come from, for locations, layers and messages.
  void enterNode(const std::string &name);
  /// Record what the source calls an operand of the node, and a result.
  void nameOperand(Expr value, const std::string &name);
  void nameResult(Expr value, const std::string &name);
  /// Records a file, beside the model's own, that weights are read from.
  void addSourceFile(const Path &file) { sourceNames.files.push_back(file); }
  /// The current node's name, made unique among the layers.
  mlir::StringAttr newLayerName();
  /// Calls `body` with `part` added to the node's name.
  void asPart(const std::string &part, llvm::function_ref<void()> body);
  /// Calls `body` to build what may not run, and then forgets the checks that it made.
  void conditionally(llvm::function_ref<void()> body);
  hir::Emitter emit() { return {builder, location, /*verifies=*/true}; }

  Expr constant(const Tensor &tensor);
  Expr scalar(double value, ElementType type = ElementType::F32);
  /// A vector of int64, and a scalar.
  Expr sizes(const Shape &values);
  Expr size(const Dim &value);
  /// The indices below `extent`, along `axis` of a tensor whose other extents are 1.
  Expr iota(int64_t rank, int64_t axis, const Dim &extent);

  /// Makes the model check that `lhs <= rhs`, unless that is certain. Throws if it
  /// is impossible. `message` is that of a `hir.require`.
  void requireAtMost(const Dim &lhs, const Dim &rhs, const std::string &message);
  void requireNonNegative(const Dim &extent);
  /// Requires two extents to be equal, and returns the simpler.
  Dim unify(const Dim &lhs, const Dim &rhs);

private:
  mlir::OpBuilder builder;
  mlir::Location location;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
  llvm::SmallVector<mlir::Value> outputs;
  std::vector<std::string> inputNames, outputNames;

  std::string nodeName;
  int64_t nodes = 0;
  /// The node's operands that could be a layer's weight.
  std::vector<std::string> weightNames;
  hir::SourceNames sourceNames;
  std::set<std::string> layerNames, symbolNames;
  std::map<std::string, Dim> namedDimensions;
  llvm::DenseSet<mlir::Attribute> conditions;
};

inline hir::Emitter Expr::emit() const { return owner->emit(); }

} // namespace itc::frontend
