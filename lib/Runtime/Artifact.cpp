//===- Artifact.cpp - The .itc file ---------------------------------------===//
//
// docs/artifact-format.md describes the bytes.
//
//===----------------------------------------------------------------------===//

#include "itc/Runtime/Artifact.h"

#include "ByteStream.h"
#include "Checksum.h"
#include "ProgramFormat.h"
#include "WeightCache.h"
#include "Zstd.h"

using namespace itc;

/// As in PNG, the first byte and the line ends reveal a transfer as text.
static constexpr std::string_view magic = "\x89ITC\r\n\x1A\n";
static constexpr uint32_t formatVersion = 1;

namespace {
enum class Section : uint8_t { Program, Report, Constant, Attachment, Parts };
/// What a reader does with a section that it does not know: skip it, or refuse.
enum class Need : uint8_t { Skippable, Required };
} // namespace

Attachment Attachment::of(std::string name, ByteSpan content) {
  return {std::move(name), zstd::compressHard(content)};
}

Bytes Attachment::content() const {
  return inContext("the attachment " + name, [&] { return zstd::decompress(coded); });
}

static void writeSection(ByteWriter &out, Section section, Need need, ByteSpan content) {
  out.fixed(section);
  out.fixed(need);
  out.blob(content);
}

Bytes itc::formatArtifact(const Program &program, std::span<const Bytes> constants,
                          std::string_view report, std::span<const Attachment> attachments) {
  ByteWriter out;
  out.raw(asBytes(magic));
  out.fixed(formatVersion);
  writeSection(out, Section::Program, Need::Required, zstd::compressHard(formatProgram(program)));
  if (std::ranges::any_of(program.entryPoints,
                          [](const EntryPoint &entry) { return entry.partElements.has_value(); }))
    writeSection(out, Section::Parts, Need::Skippable, formatParts(program));
  writeSection(out, Section::Report, Need::Skippable, zstd::compressHard(asBytes(report)));
  for (const Bytes &constant : constants)
    writeSection(out, Section::Constant, Need::Required, constant);
  for (const Attachment &attachment : attachments) {
    ByteWriter content;
    content.text(attachment.name);
    content.raw(attachment.coded);
    writeSection(out, Section::Attachment, Need::Skippable, content.bytes());
  }
  out.fixed(checksumOf(out.bytes()));
  return std::move(out).take();
}

/// Checks what surrounds the sections, and returns them.
ByteSpan Artifact::unwrap(ByteSpan bytes) {
  if (!asText(bytes).starts_with(magic))
    fail("not an ITC artifact", bytes.empty() ? ": it is empty" : "");
  ByteReader in(bytes.subspan(magic.size()));
  if (auto version = in.fixed<uint32_t>(); version != formatVersion)
    fail("it has format version ", version, ", but this runtime reads version ", formatVersion,
         ": it is damaged or needs a newer ITC");
  ByteSpan sections = in.raw(in.remaining().size() - sizeof(uint64_t));
  hash = in.fixed<uint64_t>();
  expectIntact(hash == checksumOf(bytes.first(bytes.size() - sizeof(uint64_t))),
               "its checksum does not match");
  return sections;
}

Artifact::Artifact(ByteSpan bytes, std::string subject)
    : name(std::move(subject)), size(std::ssize(bytes)) {
  inContext(name, [&] {
    readSections(unwrap(bytes));
    expectIntact(!compiled.entryPoints.empty(), "it has no entry point");
    for (const Image &image : compiled.images)
      for (const Resident &resident : image.residents)
        expectIntact(resident.constant < std::ssize(constants), "a constant is missing");
  });
}

static Attachment readAttachment(ByteSpan content) {
  ByteReader in(content);
  return {in.text(), Bytes(in.remaining().begin(), in.remaining().end())};
}

void Artifact::readSections(ByteSpan sections) {
  for (ByteReader in(sections); !in.remaining().empty();) {
    auto section = in.fixed<Section>();
    Need need = in.choice(Need::Required);
    ByteSpan content = in.blob();
    if (section == Section::Program)
      compiled = parseProgram(zstd::decompress(content));
    else if (section == Section::Constant)
      constants.push_back(content);
    else if (section == Section::Report)
      compressedReport = content;
    else if (section == Section::Attachment)
      attached.push_back(readAttachment(content));
    else if (section == Section::Parts)
      parseParts(content, compiled);
    else if (need == Need::Required)
      fail("it needs a newer ITC, which knows sections of kind ", static_cast<int>(section));
  }
}

Artifact Artifact::open(const Path &path) {
  sys::Mapping file = sys::mapFile(path);
  Artifact artifact(file.bytes(), path.string());
  artifact.file = std::move(file);
  return artifact;
}

Artifact Artifact::parse(ByteSpan bytes) { return {bytes, "the artifact in memory"}; }

std::string Artifact::report() const {
  if (compressedReport.empty())
    return {};
  return inContext(name, [&] { return std::string(asText(zstd::decompress(compressedReport))); });
}

Tensor Artifact::constant(int64_t index) const {
  expectIntact(index >= 0 && index < std::ssize(constants), "a constant is missing");
  return decodeConstant(constants[index]);
}

std::unique_ptr<Executable> Artifact::load(int threads, const Path &cacheFolder) const {
  if (!cacheFolder.empty())
    return loadThroughCache(*this, threads, cacheFolder);
  auto decode = [&](int64_t index) { return constant(index); };
  return inContext(name, [&] { return std::make_unique<Executable>(compiled, decode, threads); });
}
