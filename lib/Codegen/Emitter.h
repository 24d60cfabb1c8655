//===- Emitter.h - Loops, pointers and vectors in one function ------------===//

#pragma once

#include "itc/Codegen/Target.h"
#include "itc/Dialect/MIR/IR/MapBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace itc::codegen {

using mir::Expr;
using mir::Exprs;
using mir::Layout;
using ExprList = llvm::SmallVector<Expr>;

/// A symbol that sizes may use beside the model's own: the number of threads.
inline Dim threadCount() { return Dim::symbol("#threads"); }

inline Dim roundUp(const Dim &value, int64_t multiple) {
  return ceilDiv(value, multiple) * multiple;
}

class Emitter;

/// The address of elements of one type. A Boolean takes a byte.
struct Pointer {
  Pointer operator+(const Expr &elements) const;
  /// The same address, seen as other elements.
  Pointer as(mlir::Type type) const { return {emitter, address, type}; }

  Emitter *emitter = nullptr;
  mlir::Value address;
  mlir::Type element;
};

/// The lanes of a vector that an operation touches.
struct Lanes {
  int64_t width;
  /// Null if all of them.
  mlir::Value mask = {};
};

/// Builds the body of one function. All sizes and offsets are `i64`.
class Emitter : public mir::ExprBuilder {
public:
  /// Starts a function that belongs to no module yet.
  Emitter(mlir::MLIRContext *context, const Target &target, llvm::ArrayRef<mlir::Type> parameters);
  virtual ~Emitter() = default;
  Emitter(const Emitter &) = delete;
  Emitter &operator=(const Emitter &) = delete;

  /// Ends the function and hands it over.
  mlir::OwningOpRef<mlir::LLVM::LLVMFuncOp> finish();

  const Target &target;

  Expr parameter(unsigned position) { return {*this, function->getArgument(position)}; }
  Pointer pointer(mlir::Value address, mlir::Type element) { return {this, address, element}; }
  mlir::Type pointerType() { return mlir::LLVM::LLVMPointerType::get(getContext()); }
  Expr index(const Expr &value) { return value.as(*this, getI64Type()); }
  Expr size(const Dim &dim);
  /// A scalar or a literal in every lane.
  Expr splat(const Expr &value, int64_t width, mlir::Type literalType = {});
  /// 0, 1, 2 and so on.
  Expr laneNumbers(int64_t width, mlir::Type type);
  Expr shuffle(Expr lhs, Expr rhs, llvm::ArrayRef<int64_t> picks);
  /// The registers of a vector of 32-bit lanes, and the vector of a power of two of them.
  ExprList split(Expr vector);
  Expr join(Exprs registers);
  /// The same bits as integers of another width.
  Expr reinterpret(Expr vector, unsigned bits);
  /// Calls an intrinsic of LLVM that gives one register of integers.
  Expr intrinsic(llvm::StringRef name, unsigned resultBits, mlir::ValueRange operands);
  /// All lanes combined into a scalar, in any order.
  Expr reduceLanes(mlir::vector::CombiningKind kind, Expr vector);
  /// Any unsigned byte, signed byte or float, as `f32`.
  Expr toFloat(Expr value, bool isUnsigned = false);

  /// The quotient and the remainder of a value that is not negative.
  std::pair<Expr, Expr> divide(Expr value, const Dim &divisor);
  /// How far the element number `flat`, counted over `axes` in row-major order, is
  /// from the first.
  Expr offsetOf(const Layout &layout, llvm::ArrayRef<int64_t> axes, Expr flat);

  void loop(Expr begin, Expr end, Expr step, llvm::function_ref<void(Expr)> body);
  ExprList loop(Expr begin, Expr end, Expr step, Exprs initial,
                llvm::function_ref<ExprList(Expr, Exprs)> body);
  ExprList loopWhile(Exprs initial, llvm::function_ref<Expr(Exprs)> condition,
                     llvm::function_ref<ExprList(Exprs)> body);
  void when(Expr condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise = {});
  /// The first `count` of `width` lanes.
  Lanes firstLanes(Expr count, int64_t width);
  /// Covers `length` elements with whole vectors, and then a masked one.
  void strips(Expr length, int64_t width, llvm::function_ref<void(Expr, Lanes)> body);
  Expr strips(Expr length, int64_t width, Expr initial,
              llvm::function_ref<Expr(Expr, Lanes, Expr)> body);

  /// Memory that lasts as long as the function.
  Pointer stack(mlir::Type element, int64_t count);
  Expr load(const Pointer &from);
  /// Lanes that are masked off read as zero.
  Expr load(const Pointer &from, Lanes lanes, const Dim &stride = 1);
  Expr gather(const Pointer &from, Expr offsets, Lanes lanes);
  void store(Expr value, const Pointer &to);
  void store(Expr value, const Pointer &to, Lanes lanes, const Dim &stride = 1);
  void call(mlir::LLVM::LLVMFuncOp callee, mlir::ValueRange arguments);

protected:
  /// The value of a symbol in a size.
  virtual Expr symbol(const std::string &name);
  /// Runs `body` at the top of the function, so that its values are in scope
  /// everywhere.
  mlir::Value atEntry(llvm::function_ref<mlir::Value()> body);

private:
  mlir::Type storedType(mlir::Type element) { return element.isInteger(1) ? getI8Type() : element; }
  Expr fromStored(mlir::Value value, mlir::Type element);
  Expr toStored(Expr value);
  mlir::Value maskOf(Lanes lanes);

  friend struct Pointer;
  mlir::OwningOpRef<mlir::LLVM::LLVMFuncOp> function;
};

/// The axes from `begin` up to `end`.
inline llvm::SmallVector<int64_t> axisRange(int64_t begin, int64_t end) {
  return llvm::to_vector(llvm::seq(begin, std::max(begin, end)));
}

} // namespace itc::codegen
