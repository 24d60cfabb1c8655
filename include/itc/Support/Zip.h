//===- Zip.h - What the readers of ZIP files share ------------------------===//

#pragma once

struct zip;

namespace itc {

/// Throws if the compressed entries say that they unpack to more than ITC takes on.
void checkUnpackedSize(zip *archive);

} // namespace itc
