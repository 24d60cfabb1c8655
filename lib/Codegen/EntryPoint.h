//===- EntryPoint.h - The function that runs a model ----------------------===//

#pragma once

#include "Kernels/Kernels.h"
#include "Sizes.h"

namespace itc::codegen {

class EntryPointEmitter : public Emitter {
public:
  EntryPointEmitter(ImageBuilder &image, mlir::func::FuncOp function);

  void emitBody();
  size_t launchCount() const { return kernels.size(); }

private:
  Expr symbol(const std::string &name) override;

  /// A field of the `abi::Call`.
  Expr field(size_t offset, mlir::Type type) {
    return load((pointer(parameter(0), getI8Type()) + offset).as(type));
  }
  /// An element of the array that a field points to.
  Expr entry(size_t offset, mlir::Type type, int64_t position) {
    return load(pointer(field(offset, pointerType()), type) + position);
  }
  /// Calls one of the runtime's functions.
  mlir::Value callRuntime(size_t offset, llvm::ArrayRef<mlir::Value> values,
                          bool givesPointer = false);
  /// Like `callRuntime`, and returns from the entry point if the result is null.
  mlir::Value requestMemory(size_t offset, llvm::ArrayRef<mlir::Value> values);
  /// A block at the end of the function. The insertion point stays.
  mlir::Block *addBlock(mlir::TypeRange types = {});
  void returnIf(Expr condition, llvm::function_ref<void()> before = {});
  void failIf(Expr condition, llvm::StringRef message, Expr first, Expr second);
  mlir::Value storeShape(mlir::Value tensor);
  Pointer addressOf(mlir::Value tensor);
  void setAddress(mlir::Value base, mlir::Value address) { addresses[base] = address; }

  void checkOverflow();
  /// Generates the kernels, and lays out the arena for them.
  void allocate();
  /// These two skip what is done already, and what still waits for a size.
  void checkRequirements(mlir::Block &block);
  void requestOutputs();

  void emitBlock(mlir::Block &block);
  void launch(const Launch &kernel);
  void check(mir::CheckIndicesOp op);

  void emitBindSize(hir::BindSizeOp op);
  void emitIf(hir::IfOp op);
  void emitWhile(hir::WhileOp op);
  /// Row `step` of a sequence or a stack.
  Pointer rowOf(mlir::Value tensor, Expr step);

  ImageBuilder &image;
  mlir::func::FuncOp function;
  Schedule schedule;
  BoundSizes boundSizes;
  std::vector<std::string> dimensions;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<Launch, 1>> kernels;
  llvm::DenseSet<mlir::Operation *> checked;
  llvm::DenseMap<mlir::Value, mlir::Value> addresses;
  mlir::Value scratch;
  Pointer arguments;
};

} // namespace itc::codegen
