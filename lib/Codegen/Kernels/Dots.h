//===- Dots.h - The instructions that multiply and add small integers -----===//
//
// Operands are whole registers, whatever their lanes. An emulated target spells each
// instruction in plain vector arithmetic, with the same result.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "../Emitter.h"

namespace itc::codegen {

/// The sum of each two neighbouring lanes.
Expr addNeighbours(Emitter &emit, Expr value);

/// Adds four products of bytes to each 32-bit lane: `vpdpbusd`, or with signed inputs `sdot`.
Expr dotQuads(Emitter &emit, Expr sums, Expr inputs, Expr weights);

/// Adds two products of an unsigned and a signed byte, saturating at 16 bits: `vpmaddubsw`.
Expr dotBytePairs(Emitter &emit, Expr inputs, Expr weights);

/// Adds two products of 16-bit integers to each 32-bit lane, which may wrap around.
Expr dotWordPairs(Emitter &emit, Expr sums, Expr lhs, Expr rhs);

/// The low or the high byte of each 16-bit lane, as a 16-bit integer.
Expr widenBytes(Emitter &emit, Expr bytes, bool high, bool isSigned);

/// An empty instruction that LLVM cannot move sums across. Left alone it multiplies
/// everything first, and runs out of registers.
Expr pin(Emitter &emit, Expr sums);

} // namespace itc::codegen
