//===- ProgramFormat.h - The stored form of a program ---------------------===//

#pragma once

#include "itc/Runtime/Program.h"

namespace itc {

Bytes formatProgram(const Program &program);
Program parseProgram(ByteSpan bytes);

} // namespace itc
