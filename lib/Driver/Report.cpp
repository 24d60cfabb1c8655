//===- Report.cpp - A report, for people ----------------------------------===//

#include "itc/Driver/Driver.h"
#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"

#include <iomanip>
#include <nlohmann/json.hpp>

using namespace itc;
using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

static std::string cell(const Json &value) {
  if (value.is_string())
    return printable(value.get<std::string>());
  if (value.is_number_float())
    return cat(std::setprecision(3), value.get<double>());
  return value.is_null() ? "-" : value.dump();
}

static std::string fileSize(const Json &bytes) {
  auto count = bytes.get<double>();
  return count < 1e6 ? cat(count / 1e3, " kB") : cat(count / 1e6, " MB");
}

static void printTable(std::ostream &out, const std::vector<Row> &rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row &row : rows)
    std::ranges::transform(row, widths, widths.begin(), [](const std::string &text, size_t width) {
      return std::max(text.size(), width);
    });
  for (const Row &row : rows) {
    for (size_t column = 0; column + 1 < row.size(); ++column)
      out << row[column] << std::string(widths[column] + 2 - row[column].size(), ' ');
    out << row.back() << "\n";
  }
}

/// A column for each key that some layer has a value for.
static void printLayers(std::ostream &out, const Json &layers) {
  std::vector<Row> rows(layers.size() + 1);
  for (const auto &[key, unused] : layers.front().items()) {
    if (std::all_of(layers.begin(), layers.end(),
                    [&](const Json &layer) { return layer.at(key).is_null(); }))
      continue;
    rows.front().push_back(key);
    for (size_t index = 0; index < layers.size(); ++index)
      rows[index + 1].push_back(cell(layers[index].at(key)));
  }
  printTable(out, rows);
  out << "\n";
}

std::string itc::formatReport(const std::string &text) {
  const Json report = Json::parse(text);
  std::ostringstream out;
  if (!report.at("layers").empty())
    printLayers(out, report.at("layers"));

  std::vector<Row> facts;
  for (const std::string role : {"input", "output"}) {
    for (const Json &tensor : report.at(role + "s")) {
      Row shape;
      std::ranges::transform(tensor.at("shape"), std::back_inserter(shape), cell);
      facts.push_back(
          {role, cat(cell(tensor.at("name")), ": ", cell(tensor.at("type")), bracketed(shape))});
    }
  }
  std::string original = fileSize(report.at("original_bytes"));
  if (!report.contains("artifact_bytes")) {
    facts.push_back({"weights", original});
  } else {
    facts.push_back({"weights", cat(original, " to ", fileSize(report.at("weight_bytes")), " (",
                                    cell(report.at("ratio")), "x)")});
    Row targets;
    std::ranges::transform(report.at("targets"), std::back_inserter(targets), cell);
    facts.push_back({"artifact", cat(fileSize(report.at("artifact_bytes")), ", for ",
                                     commaSeparated(targets))});
    const Json &error = report.at("error");
    for (const Json &output : error.at("outputs"))
      facts.push_back(
          {"error", cat(cell(output.at("output")), ": ", cell(output.at("metric")), " ",
                        cell(output.at("value")),
                        error.at("data") == "generated" ? " on generated inputs, so unverified"
                                                        : " on held-out samples")});
    if (error.at("outputs").empty())
      facts.push_back({"error", "not measured"});
  }
  printTable(out, facts);
  return out.str();
}
