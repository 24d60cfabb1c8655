//===- ProgramFormat.cpp - The stored form of a program -------------------===//
//
// Each reader follows its writer. Braces evaluate their items in order, so an
// initializer list reads fields as they are stored.
//
//===----------------------------------------------------------------------===//

#include "ProgramFormat.h"

#include "ByteStream.h"

using namespace itc;

/// A number that may be absent is stored plus one, and 0 stands for none.
static void writeOptional(ByteWriter &out, std::optional<int64_t> value) {
  out.number(value ? *value + 1 : 0);
}

static std::optional<int64_t> readOptional(ByteReader &in) {
  int64_t stored = in.number();
  return stored == 0 ? std::nullopt : std::optional(stored - 1);
}

static void writeDim(ByteWriter &out, const Dim &dim) {
  writeOptional(out, dim.constant());
  if (!dim.constant())
    out.text(dim.name().value_or(dim.str()));
}

static Dim readDim(ByteReader &in) {
  std::optional<int64_t> extent = readOptional(in);
  return extent ? Dim(*extent) : Dim::symbol(in.text());
}

static void writeSpec(ByteWriter &out, const TensorSpec &spec) {
  out.text(spec.name);
  out.fixed(spec.type);
  out.list(spec.shape, writeDim);
}

static TensorSpec readSpec(ByteReader &in) {
  return {in.text(), in.choice(ElementType::F64), in.list(readDim)};
}

static void writeEntryPoint(ByteWriter &out, const EntryPoint &entryPoint) {
  out.text(entryPoint.name);
  out.list(entryPoint.inputs, writeSpec);
  out.list(entryPoint.outputs, writeSpec);
  out.number(entryPoint.function);
}

static EntryPoint readEntryPoint(ByteReader &in) {
  return {in.text(), in.list(readSpec), in.list(readSpec), in.number()};
}

static void writeResident(ByteWriter &out, const Resident &resident) {
  out.number(resident.constant);
  writeOptional(out, resident.pack);
  out.number(resident.bytes);
}

static Resident readResident(ByteReader &in) {
  return {in.number(), readOptional(in), in.number()};
}

static void writeImage(ByteWriter &out, const Image &image) {
  out.text(image.target);
  out.list(image.features, &ByteWriter::text);
  out.list(image.residents, writeResident);
  out.blob(image.code);
}

static Image readImage(ByteReader &in) {
  Image image{in.text(), in.list(&ByteReader::text), in.list(readResident)};
  ByteSpan code = in.blob();
  image.code.assign(code.begin(), code.end());
  return image;
}

Bytes itc::formatProgram(const Program &program) {
  ByteWriter out;
  out.list(program.entryPoints, writeEntryPoint);
  out.list(program.messages, &ByteWriter::text);
  out.list(program.images, writeImage);
  return std::move(out).take();
}

Program itc::parseProgram(ByteSpan bytes) {
  ByteReader in(bytes);
  return {in.list(readEntryPoint), in.list(&ByteReader::text), in.list(readImage)};
}

Bytes itc::formatParts(const Program &program) {
  ByteWriter out;
  for (const EntryPoint &entryPoint : program.entryPoints)
    out.number(entryPoint.partElements.value_or(0));
  return std::move(out).take();
}

void itc::parseParts(ByteSpan bytes, Program &program) {
  ByteReader in(bytes);
  for (EntryPoint &entryPoint : program.entryPoints) {
    int64_t elements = in.number();
    if (elements == 0)
      continue;
    const std::vector<TensorSpec> &inputs = entryPoint.inputs;
    expectIntact(!inputs.empty() && !inputs[0].shape.empty() && inputs[0].shape[0].name(),
                 "a batch has no free axis");
    entryPoint.partElements = elements;
  }
}
