//===- Archive.cpp - The entries of a .pt2 file ---------------------------===//

#include "Archive.h"

#include "itc/Frontend/Torch.h"
#include "itc/Support/Error.h"
#include "itc/Support/Zip.h"

#include "llvm/Support/CRC.h"

#include <zip.h>

namespace itc::frontend::torch {

static std::string_view asText(ByteSpan bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

bool isArchive(ByteSpan bytes) { return asText(bytes).starts_with("PK\3\4"); }

Archive::Archive(sys::Mapping bytes) : file(std::move(bytes)) {
  source = zip_source_buffer_create(file.data.get(), file.size, /*freep=*/0, nullptr);
  zip_t *opened = source ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr;
  if (!opened) {
    zip_source_free(source);
    fail("expected an archive from torch.export.save, but found no complete ZIP file");
  }
  handle.reset(opened, zip_discard);
  checkUnpackedSize(opened);
  for (int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
    llvm::StringRef name = zip_get_name(opened, index, ZIP_FL_ENC_RAW);
    entries[(name.contains('/') ? name.split('/').second : name).str()] = index;
  }
  checkLayout();
}

void Archive::checkLayout() const {
  if (contains("serialized_exported_program.json") || contains("data/weights/model.pt"))
    fail("PyTorch 2.8 or earlier wrote this archive, with its weights pickled; upgrade it in "
         "PyTorch 2.9 or later with torch.export.save(torch.export.load(OLD), NEW)");
  if (contains("data.pkl"))
    fail("expected an archive from torch.export.save, but found one from torch.save or "
         "torch.jit.save; export the module with torch.export.export first");
  if (!contains("archive_format") || readText("archive_format") != "pt2")
    fail("expected an archive from torch.export.save, but found another kind of ZIP file");
  if (std::string version = readText("archive_version"); version != "0")
    fail("expected version 0 of the archive's layout, but found ", version);
  if (contains("byteorder") && readText("byteorder") != "little")
    fail("big-endian archives are not supported");
}

std::vector<std::string> listPrograms(sys::Mapping file) {
  return Archive(std::move(file)).listPrograms();
}

std::vector<std::string> Archive::listPrograms() const {
  std::vector<std::string> programs;
  for (llvm::StringRef name : llvm::make_first_range(entries))
    if (name.consume_front("models/") && name.consume_back(".json"))
      programs.push_back(name.str());
  return programs;
}

std::string Archive::selectProgram(const std::string &entry) const {
  std::vector<std::string> programs = listPrograms();
  if (programs.empty())
    fail("expected an exported program, but the archive has none; compiled AOTInductor and "
         "ExecuTorch models are not supported");
  if (entry.empty() && programs.size() == 1)
    return programs.front();
  std::string wanted = entry.empty() ? "model" : entry;
  if (!llvm::is_contained(programs, wanted))
    fail("expected --entry to name one of the programs ", bracketed(programs),
         entry.empty() ? "" : cat(", but found '", entry, "'"));
  return wanted;
}

Tensor Archive::read(const std::string &name) const {
  auto entry = entries.find(name);
  if (entry == entries.end())
    fail("the archive lacks the entry ", name);
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(
      zip_fopen_index(handle.get(), entry->second, 0), zip_fclose);
  zip_stat_t facts;
  if (!stream || zip_stat_index(handle.get(), entry->second, 0, &facts) != 0)
    fail("cannot read the entry ", name, ": ", zip_strerror(handle.get()));
  auto expectIntact = [&](bool isIntact) {
    if (!isIntact)
      fail("the entry ", name, " is damaged");
  };
  // Deflate shrinks nothing further than this.
  constexpr uint64_t highestRatio = 1032;
  expectIntact(facts.size / highestRatio <= file.size);
  auto size = static_cast<int64_t>(facts.size);
  if (size == 0)
    return {ElementType::U8, {0}};

  // libzip does not tell where an entry starts, but reading one byte moves its source there.
  std::byte first{};
  expectIntact(zip_fread(stream.get(), &first, 1) == 1);
  auto offset = static_cast<uint64_t>(zip_source_tell(source) - 1);
  Tensor bytes;
  if (facts.comp_method == ZIP_CM_STORE && offset % alignof(int64_t) == 0) {
    expectIntact(offset <= file.size && facts.size <= file.size - offset);
    bytes = Tensor(ElementType::U8, {size}, file.data.get() + offset, file.data);
  } else {
    bytes = Tensor::uninitialized(ElementType::U8, {size});
    *bytes.data() = first;
    expectIntact(zip_fread(stream.get(), bytes.data() + 1, size - 1) == size - 1);
  }
  expectIntact(llvm::crc32({bytes.values<uint8_t>().data(), facts.size}) == facts.crc);
  return bytes;
}

std::string Archive::readText(const std::string &name) const {
  return std::string(asText(read(name).bytes()));
}

} // namespace itc::frontend::torch
