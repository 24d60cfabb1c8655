//===- Dots.cpp - The instructions that multiply and add small integers ---===//

#include "Dots.h"

#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

Expr codegen::addNeighbours(Emitter &emit, Expr value) {
  auto halves = vector::DeinterleaveOp::create(emit, value.getValue());
  return Expr(emit, halves.getRes1()) + Expr(emit, halves.getRes2());
}

/// The 32-bit sums of neighbouring products. The weights are signed.
static Expr emulatePairs(Emitter &emit, Expr inputs, Expr weights, bool inputsAreSigned) {
  Type i32 = emit.getI32Type();
  Expr wide =
      inputsAreSigned ? inputs.convert<arith::ExtSIOp>(i32) : inputs.convert<arith::ExtUIOp>(i32);
  return addNeighbours(emit, wide * weights.convert<arith::ExtSIOp>(i32));
}

Expr codegen::dotQuads(Emitter &emit, Expr sums, Expr inputs, Expr weights) {
  bool isSigned = emit.target.dot == DotKind::SignedQuads;
  inputs = emit.reinterpret(inputs, 8);
  weights = emit.reinterpret(weights, 8);
  if (emit.target.emulated)
    return sums + addNeighbours(emit, emulatePairs(emit, inputs, weights, isSigned));
  return emit.intrinsic(isSigned ? "llvm.aarch64.neon.sdot"
                                 : cat("llvm.x86.avx512.vpdpbusd.", 32 * emit.target.lanes),
                        32, {sums, inputs, weights});
}

Expr codegen::dotBytePairs(Emitter &emit, Expr inputs, Expr weights) {
  inputs = emit.reinterpret(inputs, 8);
  weights = emit.reinterpret(weights, 8);
  if (!emit.target.emulated)
    return emit.intrinsic("llvm.x86.avx2.pmadd.ub.sw", 16, {inputs, weights});
  Expr exact = emulatePairs(emit, inputs, weights, /*inputsAreSigned=*/false);
  return min(max(exact, INT16_MIN), INT16_MAX).convert<arith::TruncIOp>(emit.getI16Type());
}

Expr codegen::dotWordPairs(Emitter &emit, Expr sums, Expr lhs, Expr rhs) {
  lhs = emit.reinterpret(lhs, 16);
  rhs = emit.reinterpret(rhs, 16);
  if (emit.target.emulated || emit.target.dot == DotKind::SignedQuads)
    return sums + emulatePairs(emit, lhs, rhs, /*inputsAreSigned=*/true);
  if (emit.target.dot == DotKind::Quads)
    return emit.intrinsic(cat("llvm.x86.avx512.vpdpwssd.", 32 * emit.target.lanes), 32,
                          {sums, lhs, rhs});
  return pin(emit, sums + emit.intrinsic("llvm.x86.avx2.pmadd.wd", 32, {lhs, rhs}));
}

Expr codegen::widenBytes(Emitter &emit, Expr bytes, bool high, bool isSigned) {
  Expr words = emit.reinterpret(bytes, 16);
  if (!high)
    words = Expr::combine<arith::ShLIOp>(words, 8);
  return isSigned ? Expr::combine<arith::ShRSIOp>(words, 8)
                  : Expr::combine<arith::ShRUIOp>(words, 8);
}

Expr codegen::pin(Emitter &emit, Expr sums) {
  if (emit.target.emulated)
    return sums;
  return {emit, LLVM::InlineAsmOp::create(emit, sums.getType(), ValueRange{sums.getValue()}, "",
                                          "=x,0", /*has_side_effects=*/true,
                                          /*is_align_stack=*/false, LLVM::TailCallKind::None,
                                          nullptr, nullptr)
                    .getRes()};
}
