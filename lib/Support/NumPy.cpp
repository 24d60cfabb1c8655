//===- NumPy.cpp - NumPy's .npy and .npz files ----------------------------===//

#include "itc/Support/NumPy.h"

#include "itc/Support/Error.h"
#include "itc/Support/Limits.h"
#include "itc/Support/Zip.h"

#include <charconv>
#include <cstring>
#include <numeric>
#include <zip.h>

using namespace itc;

static constexpr std::string_view magic = "\x93NUMPY";

/// The text that follows `key` in the header, which is a Python dictionary.
static std::string_view valueOf(std::string_view header, std::string_view key) {
  size_t start = header.find_first_not_of("'\": ", header.find(':', header.find(key)));
  if (start == std::string_view::npos)
    fail("the array's header has no '", key, "'");
  return header.substr(start);
}

static Extents parseShape(std::string_view text) {
  Extents shape;
  text = text.substr(0, text.find(')'));
  for (size_t at = 0; (at = text.find_first_not_of("(, L", at)) != std::string_view::npos;) {
    auto [end, error] =
        std::from_chars(text.data() + at, text.data() + text.size(), shape.emplace_back());
    if (error != std::errc())
      fail("the array's header has a malformed shape");
    if (std::ssize(shape) > limits::rank)
      fail("expected at most ", limits::rank, " axes");
    at = end - text.data();
  }
  return shape;
}

static ElementType parseType(std::string_view description) {
  std::optional<ElementType> type;
  if (description.size() == 3)
    type = elementTypeOf(description[1], description[2] - '0');
  if (!type)
    fail("expected an array of numbers, but found ",
         description == "|O" ? "Python objects" : cat("the type '", description, "'"));
  return *type;
}

Tensor itc::parseNpy(ByteSpan bytes) {
  std::string_view text(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  if (text.size() < 12 || !text.starts_with(magic))
    fail("not a NumPy array");
  size_t lengthBytes = text[magic.size()] == 1 ? 2 : 4;
  size_t headerStart = magic.size() + 2 + lengthBytes;
  uint32_t headerLength = 0;
  std::memcpy(&headerLength, bytes.data() + headerStart - lengthBytes, lengthBytes);
  if (headerStart + headerLength > bytes.size())
    fail("the array's header is cut short");
  std::string_view header = text.substr(headerStart, headerLength);

  std::string_view description = valueOf(header, "descr");
  description = description.substr(0, description.find_first_of("'\""));
  ElementType type = parseType(description);
  Extents shape = parseShape(valueOf(header, "shape"));
  bool columnMajor = valueOf(header, "fortran_order").starts_with("True");
  if (columnMajor)
    std::ranges::reverse(shape);

  // Any byte but 0 is true.
  Tensor array = Tensor::fromBytes(type == ElementType::Bool ? ElementType::U8 : type, shape,
                                   bytes.subspan(headerStart + headerLength))
                     .cast(type);
  if (description[0] == '>')
    for (int64_t index = 0, width = byteWidth(type); index < array.size(); ++index)
      std::reverse(array.data() + index * width, array.data() + (index + 1) * width);
  if (!columnMajor)
    return array;
  Extents reversed(shape.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return array.transposed(reversed);
}

Bytes itc::formatNpy(const Tensor &tensor) {
  std::string header = cat("{'descr': '<", kindOf(tensor.type()), byteWidth(tensor.type()),
                           "', 'fortran_order': False, 'shape': (", commaSeparated(tensor.shape()),
                           tensor.rank() == 1 ? ",)}" : ")}");
  // The elements start at a multiple of 64 bytes.
  header += std::string(63 - (magic.size() + 4 + header.size()) % 64, ' ') + '\n';
  header = cat(magic, '\1', '\0', static_cast<char>(header.size()),
               static_cast<char>(header.size() >> 8), header);
  Bytes bytes(header.size() + tensor.bytes().size());
  std::ranges::copy(tensor.bytes(),
                    std::ranges::copy(std::as_bytes(std::span(header)), bytes.begin()).out);
  return bytes;
}

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

static Archive openArchive(const Path &path, int flags) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), flags, &code), zip_discard);
  if (archive)
    return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail("cannot open it as a .npz file: ", reason);
}

static Bytes readEntry(zip_t *archive, zip_uint64_t index) {
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, index, 0),
                                                          zip_fclose);
  if (!file)
    fail(zip_strerror(archive));
  zip_stat_t facts;
  zip_stat_index(archive, index, 0, &facts);
  // Reading to the end makes libzip check the CRC. Memory follows what comes, not what is stated.
  Bytes bytes;
  while (true) {
    size_t filled = bytes.size();
    if (filled > facts.size)
      fail("it is damaged: it unpacks to more than the ", facts.size, " bytes that it states");
    bytes.resize(std::max<size_t>(2 * filled, 1 << 16));
    zip_int64_t count = zip_fread(file.get(), bytes.data() + filled, bytes.size() - filled);
    if (count < 0)
      fail(zip_file_strerror(file.get()));
    bytes.resize(filled + count);
    if (count == 0)
      return bytes;
  }
}

NamedTensors itc::readNpz(const Path &path) {
  Archive archive = openArchive(path, ZIP_RDONLY);
  checkUnpackedSize(archive.get());
  NamedTensors arrays;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    std::string name = zip_get_name(archive.get(), index, 0);
    if (name.ends_with(".npy"))
      name.resize(name.size() - 4);
    arrays.emplace_back(name, inContext("array '" + name + "'",
                                        [&] { return parseNpy(readEntry(archive.get(), index)); }));
  }
  return arrays;
}

void itc::writeNpz(const Path &path, const NamedTensors &arrays) {
  // libzip reads the entries when the archive is closed.
  std::vector<Bytes> entries;
  Archive archive = openArchive(path, ZIP_CREATE | ZIP_TRUNCATE);
  for (const auto &[name, tensor] : arrays) {
    const Bytes &bytes = entries.emplace_back(formatNpy(tensor));
    zip_source_t *source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    zip_int64_t index =
        zip_file_add(archive.get(), (name + ".npy").c_str(), source, ZIP_FL_ENC_GUESS);
    if (index < 0) {
      zip_source_free(source);
      fail("cannot add the array '", name, "': ", zip_strerror(archive.get()));
    }
    zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
  }
  if (zip_close(archive.get()) != 0)
    fail("cannot write it: ", zip_strerror(archive.get()));
  std::ignore = archive.release();
}
