//===- Kernels.h - A generator for each kind of step ----------------------===//

#pragma once

#include "../ImageBuilder.h"
#include "../Schedule.h"
#include "itc/Support/Error.h"

#include <variant>

namespace itc::codegen {

/// A kernel, and what the entry point needs to run it.
struct Launch {
  /// The scratch memory, a tensor's address, a symbol's value or a resident's address.
  using Argument = std::variant<std::monostate, mlir::Value, std::string, int64_t>;

  mlir::LLVM::LLVMFuncOp function;
  llvm::SmallVector<Argument> arguments;
  Dim tasks;
  /// The kernel runs only if this is positive.
  Dim margin = 1;
  /// For each thread.
  Dim scratchBytes;
  /// For profiles: a name, the multiplications, and the bytes of the tensors and weights.
  std::string name;
  Dim work, bytes;
};

/// A tensor in a kernel. The layout's offset is already in `data`.
struct Buffer {
  Pointer data;
  Layout layout;
};

/// Builds an `abi::Task`. Whatever the kernel asks for becomes one of its arguments,
/// so kernels that differ only in their tensors are identical.
class KernelEmitter : public Emitter {
public:
  KernelEmitter(ImageBuilder &image, const Schedule &schedule);

  ImageBuilder &image;

  /// Declares a task for each point of a grid, and returns this task's point.
  /// Threads start far apart on the first axis. Tasks write disjoint outputs, and
  /// no sum is split between them.
  ExprList tasks(const Shape &grid);
  Layout layoutOf(mlir::Value tensor) const { return schedule.locate(tensor).layout; }
  Buffer buffer(mlir::Value tensor);
  /// From here on `base`, and what lies inside it, is at an address of the kernel's own.
  void relocate(mlir::Value base, const Pointer &address) { relocated[base] = address; }
  Pointer resident(int64_t index, mlir::Type element) {
    return pointer(argument(index, pointerType()), element);
  }
  /// So many floats for this thread alone. Call this at most once.
  Pointer scratch(const Dim &floats);

  Launch launch;

private:
  Expr symbol(const std::string &name) override { return argument(name, getI64Type()); }
  Expr argument(const Launch::Argument &what, mlir::Type type);

  const Schedule &schedule;
  llvm::SmallVector<mlir::Value> loaded;
  llvm::DenseMap<mlir::Value, Pointer> relocated;
};

/// The products that an op's definition has, and 0 for one that is no product of tensors.
Dim multiplicationsOf(mlir::Operation *op,
                      llvm::function_ref<mir::WeightOp(mir::LayerOpInterface)> weightOf);

/// The kernels for a step, of which the sizes choose one.
llvm::SmallVector<Launch, 1> generateLaunches(ImageBuilder &image, const Schedule &schedule,
                                              const Step &step);

void emitMap(KernelEmitter &emit, mir::MapOp op);
/// Products and convolutions that are made of tiles.
void emitLayers(KernelEmitter &emit, const Step &step);
/// The same for some rows, within another kernel's task.
void emitRowsOfLayers(KernelEmitter &emit, const Step &step, Expr begin, Expr end);
void emitBatchMatMul(KernelEmitter &emit, const Step &step);
void emitDepthwise(KernelEmitter &emit, const Step &step);
bool sumsDepthwiseInIntegers(const Target &target, mir::ConvOp op);
void emitPool(KernelEmitter &emit, const Step &step);
void emitAttention(KernelEmitter &emit, mir::AttentionOp op);
void emitPackedAttention(KernelEmitter &emit, mir::PackedAttentionOp op);
/// Fills the border; the inside is written by the input's producer.
void emitPad(KernelEmitter &emit, mir::PadOp op);
void fillBorder(Emitter &emit, mir::PadOp op, const Pointer &from, Expr count);
void emitScan(KernelEmitter &emit, mir::ScanOp op);
/// Applies the updates; the data is written by its producer.
void emitScatter(KernelEmitter &emit, mir::ScatterOp op);
void emitSort(KernelEmitter &emit, mir::SortOp op);

} // namespace itc::codegen
