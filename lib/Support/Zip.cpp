//===- Zip.cpp - What the readers of ZIP files share ----------------------===//

#include "itc/Support/Zip.h"

#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"

#include <zip.h>

void itc::checkUnpackedSize(zip *archive) {
  uint64_t left = limits::unpackedBytes;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t facts;
    if (zip_stat_index(archive, index, 0, &facts) != 0 || facts.comp_method == ZIP_CM_STORE)
      continue;
    if (facts.size > left)
      fail("its compressed entries unpack to more than the limit of ", limits::unpackedBytes >> 30,
           " GiB; save it without compression");
    left -= facts.size;
  }
}
