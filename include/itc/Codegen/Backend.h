//===- Backend.h - From mir to a program that runs ------------------------===//

#pragma once

#include "itc/Codegen/Target.h"
#include "itc/Dialect/HIR/Transforms/Running.h"
#include "itc/Dialect/MIR/IR/MIROps.h"
#include "itc/Runtime/Executable.h"

namespace itc::codegen {

/// A weight or another constant, as the program stores it.
struct Constant {
  static Constant of(mir::WeightOp op) { return {op.getValue(), op.getType(), nullptr}; }
  static Constant of(mir::ConstantOp op) {
    return {op.getValue(), op.getType(), op.getVariableAttr()};
  }

  Tensor getTensor() const { return hir::toTensor(value, type); }
  bool operator==(const Constant &other) const {
    return value == other.value && type == other.type && variable == other.variable;
  }

  mlir::Attribute value;
  hir::TensorType type;
  mlir::StringAttr variable;
};

struct CompiledModel {
  /// The index of a constant, unless nothing reads it.
  std::optional<int64_t> find(const Constant &constant) const;
  /// Loads the model in this process, without an artifact in between.
  std::unique_ptr<Executable> load(int threads) const;

  Program program;
  std::vector<Constant> constants;
};

/// Registers the dialects and translations that a backend needs loaded.
void registerDialects(mlir::DialectRegistry &registry);

/// Generates native code. Weights are arguments of the code, so models that differ
/// only in their values have the same code, and a backend compiles it once.
class Backend {
public:
  Backend(std::vector<Target> targets, ThreadPool &pool)
      : targets(std::move(targets)), pool(pool) {}

  /// Leaves `module`, which is `mir`, as it was.
  CompiledModel compile(mlir::ModuleOp module);

private:
  std::vector<Target> targets;
  ThreadPool &pool;
  /// Images, by a hash of their target and their kernels.
  std::map<std::string, Bytes> images;
};

/// Compiles a module for this processor alone, and loads it.
std::unique_ptr<Executable> loadOnHost(mlir::ModuleOp module, ThreadPool &pool);

} // namespace itc::codegen
