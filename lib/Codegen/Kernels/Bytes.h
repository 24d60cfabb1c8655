//===- Bytes.h - Making and arranging vectors of bytes --------------------===//

#pragma once

#include "../Emitter.h"

namespace itc::codegen {

/// `mir.to_byte`, on a scalar or a vector.
Expr roundToBytes(Emitter &emit, Expr values);

/// Gives each lane 32 bits, whose byte `k` is that lane of `lines[k]`. There are one to four
/// lines, of up to a register each; bytes for which there is no line have any value.
Expr interleaveBytes(Emitter &emit, Exprs lines);

} // namespace itc::codegen
