//===- TorchFuzzer.cpp - Importing .pt2 archives --------------------------===//
//
// Checksums and JSON's syntax would stop nearly every change of bytes. So besides archives, an
// input may be a JSON object of an archive's entries, which is changed value by value. A number
// stands for an entry of so many bytes.
//
//===----------------------------------------------------------------------===//

#include "Fuzzing.h"
#include "itc/Frontend/Import.h"

#include <deque>
#include <nlohmann/json.hpp>
#include <random>
#include <zip.h>

using namespace itc;
using Json = nlohmann::json;

static Bytes pack(const Json &entries) {
  zip_source_t *buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(buffer);
  zip_t *archive = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
  std::deque<std::string> contents;
  for (const auto &[name, value] : entries.items()) {
    const std::string &content =
        contents.emplace_back(value.is_number_unsigned() ? std::string(value.get<uint16_t>(), '\0')
                              : value.is_string()        ? value.get<std::string>()
                                                         : value.dump());
    zip_int64_t index = zip_file_add(archive, ("model/" + name).c_str(),
                                     zip_source_buffer(archive, content.data(), content.size(), 0),
                                     ZIP_FL_OVERWRITE);
    zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  }
  zip_close(archive);
  zip_stat_t facts;
  zip_source_stat(buffer, &facts);
  Bytes bytes(facts.size);
  zip_source_open(buffer);
  zip_source_read(buffer, bytes.data(), bytes.size());
  zip_source_close(buffer);
  zip_source_free(buffer);
  return bytes;
}

static Json entriesOf(const uint8_t *data, size_t size) {
  Json entries = Json::parse(data, data + size, nullptr, /*allow_exceptions=*/false);
  return entries.is_object() && !entries.empty() ? entries : Json();
}

using Place = std::pair<std::string, Json *>;

static void collect(const std::string &key, Json &value, std::vector<Place> &places) {
  places.emplace_back(key, &value);
  if (value.is_structured())
    for (const auto &item : value.items())
      collect(value.is_object() ? item.key() : key + "[]", item.value(), places);
}

static void mutate(Json &entries, std::minstd_rand &random) {
  std::vector<Place> places;
  collect("", entries, places);
  auto pick = [&](const auto &items) { return items[random() % items.size()]; };
  auto [key, value] = pick(places);
  if (value->is_number() && random() % 2 == 0) {
    *value = pick(fuzz::awkwardNumbers);
  } else if (value->is_array() && !value->empty() && random() % 2 == 0) {
    size_t index = random() % value->size();
    if (random() % 2 == 0)
      value->erase(index);
    else
      value->push_back(Json(value->at(index)));
  } else {
    // What stands under the same key elsewhere is likely to be well formed here.
    std::erase_if(places, [&](const Place &place) { return place.first != key; });
    *value = Json(*pick(places).second);
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  Json entries = entriesOf(data, size);
  if (entries.is_null() || random() % 16 == 0)
    return LLVMFuzzerMutate(data, size, most);
  for (size_t count = 1 + random() % 3; count > 0; --count)
    mutate(entries, random);
  std::string text = entries.dump();
  return text.size() > most ? size : std::ranges::copy(text, data).out - data;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Json entries = entriesOf(data, size);
  Path file = entries.is_null() ? fuzz::fileOf(std::as_bytes(std::span(data, size)))
                                : fuzz::fileOf(pack(entries));
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  fuzz::mayRefuse([&] { importModel(context, file); });
  return 0;
}
