//===- ProgramFormat.h - The stored form of a program ---------------------===//

#pragma once

#include "itc/Runtime/Program.h"

namespace itc {

Bytes formatProgram(const Program &program);
Program parseProgram(ByteSpan bytes);

/// Each entry point's `partElements`. A runtime may do without them, so they are stored apart.
Bytes formatParts(const Program &program);
void parseParts(ByteSpan bytes, Program &program);

} // namespace itc
