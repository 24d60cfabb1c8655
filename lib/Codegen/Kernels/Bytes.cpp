//===- Bytes.cpp - Making and arranging vectors of bytes ------------------===//
//
// x86 narrows and interleaves within *blocks* of 128 bits. So four registers of 32-bit lanes
// correspond to one of bytes whose groups of four are out of order, and one permutation of those
// groups mends that.
//
//===----------------------------------------------------------------------===//

#include "Bytes.h"

#include "itc/Support/Error.h"

using namespace mlir;
using namespace itc;
using namespace itc::codegen;

static constexpr int64_t lanesInBlock = 4;

/// Adding a power of two leaves the nearest integer in the low bits of a float.
static Expr roundPortably(Emitter &emit, Expr values) {
  return (min(max(values, 0), 255) + 0x1p23)
      .convert<arith::BitcastOp>(emit.getI32Type())
      .convert<arith::TruncIOp>(emit.getI8Type());
}

/// NaN, like any value out of range, gives the lowest integer.
static Expr roundToIntegers(Emitter &emit, Expr floats) {
  if (emit.target.lanes == 8)
    return emit.intrinsic("llvm.x86.avx.cvt.ps2dq.256", 32, {floats});
  constexpr int currentRounding = 4;
  return emit.intrinsic("llvm.x86.avx512.mask.cvtps2dq.512", 32,
                        {floats, emit.splat(0, emit.target.lanes, emit.getI32Type()),
                         mir::constant(emit, emit.getI16Type(), -1),
                         mir::constant(emit, emit.getI32Type(), currentRounding)});
}

Expr codegen::roundToBytes(Emitter &emit, Expr values) {
  int64_t lanes = emit.target.lanes, width = values.getLanes();
  if (emit.target.architecture != Architecture::X86 || emit.target.emulated || width % lanes != 0 ||
      width > 4 * lanes)
    return roundPortably(emit, values);
  ExprList integers = llvm::map_to_vector(
      emit.split(values), [&](const Expr &floats) { return roundToIntegers(emit, floats); });
  auto pack = [&](const char *name, unsigned bits, Expr low, Expr high) {
    return emit.intrinsic(lanes == 8 ? cat("llvm.x86.avx2.", name)
                                     : cat("llvm.x86.avx512.", name, ".512"),
                          bits, {low, high});
  };
  auto wordsFrom = [&](size_t first) {
    return pack("packssdw", 16, integers[first],
                integers[std::min(first + 1, integers.size() - 1)]);
  };
  Expr low = wordsFrom(0);
  Expr groups =
      emit.reinterpret(pack("packuswb", 8, low, integers.size() > 2 ? wordsFrom(2) : low), 32);
  int64_t blocks = lanes / lanesInBlock;
  auto picks = llvm::map_to_vector(llvm::seq(width / 4), [&](int64_t group) {
    return group % blocks * lanesInBlock + group / blocks;
  });
  return emit.reinterpret(emit.shuffle(groups, groups, picks), 8);
}

/// Interleaves the low or the high halves of each block of two registers.
static Expr unpack(Emitter &emit, Expr lhs, Expr rhs, bool high) {
  int64_t count = lhs.getLanes(), inBlock = count * lanesInBlock / emit.target.lanes;
  return emit.shuffle(lhs, rhs, llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) {
                        int64_t within = lane % inBlock;
                        return lane - within + within / 2 + (high ? inBlock / 2 : 0) +
                               within % 2 * count;
                      }));
}

Expr codegen::interleaveBytes(Emitter &emit, Exprs lines) {
  int64_t lanes = emit.target.lanes, blocks = lanes / lanesInBlock, width = lines[0].getLanes();
  if (lines.size() == 1)
    return lines[0].convert<arith::ExtUIOp>(emit.getI32Type());
  auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t group) {
    int64_t source = group % lanesInBlock * blocks + group / lanesInBlock;
    return source < width / 4 ? source : vector::ShuffleOp::kPoisonIndex;
  });
  ExprList bytes;
  for (size_t line = 0; line < 4; ++line) {
    Expr groups = emit.reinterpret(lines[std::min(line, lines.size() - 1)], 32);
    bytes.push_back(emit.reinterpret(emit.shuffle(groups, groups, picks), 8));
  }
  ExprList registers;
  for (int64_t number = 0; number < width / lanes; ++number) {
    auto pairsFrom = [&](size_t line) {
      return emit.reinterpret(unpack(emit, bytes[line], bytes[line + 1], number >= 2), 16);
    };
    registers.push_back(
        emit.reinterpret(unpack(emit, pairsFrom(0), pairsFrom(2), number % 2 == 1), 32));
  }
  return emit.join(registers);
}
