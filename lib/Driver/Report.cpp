//===- Report.cpp - A report, for people ----------------------------------===//

#include "Json.h"
#include "itc/Driver/Driver.h"
#include "itc/Support/Error.h"
#include "itc/Support/Progress.h"

#include <iomanip>

using namespace itc;

using Row = std::vector<std::string>;

static std::string cell(const Json &value, int digits = 3) {
  if (value.is_string())
    return printable(value.get<std::string>());
  if (value.is_number_float())
    return cat(std::setprecision(digits), value.get<double>());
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

static void addPruning(std::vector<Row> &facts, const Json &pruning) {
  facts.push_back({"vocabulary", cell(pruning.at("kept_tokens")) + " tokens kept"});
  if (!pruning.contains("error"))
    return;
  constexpr size_t mostNamed = 10;
  const Json &dropped = pruning.at("dropped_tokens"), &error = pruning.at("error");
  Row ids;
  for (size_t index = 0; index < std::min(dropped.size(), mostNamed); ++index)
    ids.push_back(cell(dropped[index].at("id")));
  if (!ids.empty())
    facts.push_back(
        {"dropped", cat(dropped.size(), " ids that make up ",
                        cell(100 * pruning.at("dropped_share").get<double>()),
                        "% of the calibration data, most often ", commaSeparated(ids))});
  facts.push_back({"pruning error", cat(cell(error.at("output")), ": ", cell(error.at("metric")),
                                        " ", cell(error.at("value")), ", apart from the budget")});
}

static std::string formatSurvey(const Json &report) {
  std::vector<Row> facts;
  for (const std::string role : {"input", "output"})
    for (const Json &tensor : report.at(role + "s"))
      facts.push_back({role, cell(tensor.at("name"))});
  facts.push_back({"parameters", cell(report.at("parameters"))});
  for (const Json &entry : report.at("unsupported"))
    facts.push_back({"unsupported", cat(cell(entry.at("operator")), ", first in node '",
                                        cell(entry.at("node")), "'")});
  std::ostringstream out;
  printTable(out, facts);
  return out.str();
}

std::string itc::formatReport(const std::string &text) {
  const Json report = Json::parse(text);
  if (report.contains("unsupported"))
    return formatSurvey(report);
  std::ostringstream out;
  if (!report.at("layers").empty())
    printLayers(out, report.at("layers"));

  std::vector<Row> facts;
  for (const std::string role : {"input", "output"}) {
    for (const Json &tensor : report.at(role + "s")) {
      Row shape;
      for (const Json &extent : tensor.at("shape"))
        shape.push_back(cell(extent));
      facts.push_back(
          {role, cat(cell(tensor.at("name")), ": ", cell(tensor.at("type")), bracketed(shape))});
    }
  }
  std::string original = fileSize(report.at("original_bytes"));
  if (!report.contains("artifact_bytes")) {
    facts.push_back({"weights", cat(original, ", ", cell(report.at("parameters")), " parameters")});
    facts.push_back({"arithmetic", cell(report.at("multiplications")) + " multiplications a call"});
  } else {
    facts.push_back({"weights", cat(original, " to ", fileSize(report.at("weight_bytes")), " (",
                                    cell(report.at("ratio")), "x)")});
    Row targets;
    for (const Json &target : report.at("targets"))
      targets.push_back(cell(target));
    facts.push_back({"artifact", cat(fileSize(report.at("artifact_bytes")), ", for ",
                                     commaSeparated(targets))});
    for (const Json &attachment : report.at("attachments"))
      facts.push_back(
          {"attached", cat(cell(attachment.at("name")), ", ", fileSize(attachment.at("bytes")))});
    if (!report.at("made_with").is_null())
      facts.push_back({"made with", cell(report.at("made_with"))});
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
  if (report.contains("pruning"))
    addPruning(facts, report.at("pruning"));
  printTable(out, facts);
  return out.str();
}

/// The classes with the most changed decisions, and how many those are.
static std::string listDecisions(const Json &counts) {
  constexpr size_t mostNamed = 8;
  std::vector<std::pair<int64_t, std::string>> ranked;
  for (const auto &[name, count] : counts.items())
    ranked.emplace_back(-count.get<int64_t>(), name);
  std::ranges::sort(ranked);
  Row entries;
  for (const auto &[count, name] : std::span(ranked).first(std::min(ranked.size(), mostNamed)))
    entries.push_back(cat(-count, " of class ", name));
  return commaSeparated(entries) + (ranked.size() > mostNamed ? ", ..." : "");
}

static std::string formatEntry(const Json &report) {
  std::vector<Row> figures{{"output", "metric", "error", "limit", "relative", "kl", "max_abs",
                            "mean_abs", "max_rel", "cosine", "agreement"}};
  std::vector<Row> facts{
      {"ran", cat(cell(report.at("samples")), " samples on ", cell(report.at("target")))}};
  for (const auto &[key, output] : report.at("outputs").items()) {
    Row row{printable(key)};
    for (const std::string &column : std::span(figures.front()).subspan(1))
      row.push_back(cell(output.at(column), column == "cosine" || column == "agreement" ? 6 : 3));
    for (const Json &sample : output.at("worst_samples"))
      facts.push_back(
          {"worst", cat(row[0], ": ", cell(sample.at("error")), " at sample ",
                        cell(sample.at("sample")), ", from ", cell(sample.at("file")))});
    for (const char *change : {"lost", "gained"})
      if (output.at("metric") != "relative" && !output.at(change).empty())
        facts.push_back({change, row[0] + ": " + listDecisions(output.at(change))});
    figures.push_back(row);
  }
  if (report.contains("accuracy")) {
    const Json &accuracy = report.at("accuracy");
    facts.push_back(
        {"accuracy", cat(cell(accuracy.at("reference"), 4), " to ", cell(accuracy.at("other"), 4),
                         "; at 95% the change is from ", cell(accuracy.at("interval")[0]), " to ",
                         cell(accuracy.at("interval")[1]))});
  }
  constexpr size_t mostLayers = 5;
  auto layers = report.value("layers", std::vector<Json>());
  for (const Json &layer : std::span(layers).first(std::min(layers.size(), mostLayers)))
    facts.push_back(
        {"layer", cat(cell(layer.at("name")), ": alone it causes ", cell(layer.at("own_error")),
                      "; its result is off by ", cell(layer.at("own_relative")), " of its own and ",
                      cell(layer.at("inherited_relative")), " inherited")});
  facts.push_back({"verdict", report.at("passed") ? "passed" : "failed"});
  std::ostringstream out;
  printTable(out, figures);
  out << "\n";
  printTable(out, facts);
  return out.str();
}

std::string itc::formatValidation(const std::string &text) {
  const Json report = Json::parse(text);
  if (!report.contains("entries"))
    return formatEntry(report);
  std::string sections;
  for (const auto &[name, entry] : report.at("entries").items())
    sections += cat(sections.empty() ? "" : "\n", "entry point ", printable(name), "\n\n",
                    formatEntry(entry));
  return sections;
}

static void printProfile(std::ostream &out, const Json &result) {
  const Json &peaks = result.at("peaks");
  auto percent = [](const Json &share) {
    return cat(std::fixed, std::setprecision(1), 100 * share.get<double>(), "%");
  };
  for (const Json &input : result.at("inputs")) {
    out << "\n"
        << cell(result.at("file")) << " on " << cell(input.at("name")) << ". Peaks of "
        << cell(result.at("target")) << ": " << cell(peaks.at("int8_gmac_per_s"), 4)
        << " GMAC/s in int8, " << cell(peaks.at("float_gmac_per_s"), 4) << " in float, and "
        << cell(peaks.at("gb_per_s")) << " GB/s from memory\n";
    std::vector<Row> rows{
        {"ms", "share", "launches", "GMAC/s", "of peak", "GB/s", "of memory's", "kernel"}};
    for (const Json &kernel : input.at("kernels"))
      rows.push_back({cell(kernel.at("ms")), percent(kernel.at("share")),
                      cell(kernel.at("launches")), cell(kernel.at("gmac_per_s"), 4),
                      percent(kernel.at("of_peak")), cell(kernel.at("gb_per_s")),
                      percent(kernel.at("of_bandwidth")), cell(kernel.at("kernel"))});
    printTable(out, rows);
  }
}

std::string itc::formatBenchmark(const std::string &text) {
  const Json results = Json::parse(text).at("results");
  std::vector<Row> rows{{""}};
  for (const Json &result : results)
    rows.front().push_back(cell(result.at("file")));
  // Each figure after the first file's is followed by its multiple of that.
  auto addRow = [&](const std::string &label, const std::string &path, double unit) {
    Row &row = rows.emplace_back(Row{label});
    auto valueOf = [&](const Json &result) {
      return result.at(Json::json_pointer(path)).get<double>() / unit;
    };
    for (const Json &result : results)
      row.push_back(cat(valueOf(result)) +
                    (row.size() == 1
                         ? ""
                         : cat(" (", cell(valueOf(result) / valueOf(results.front())), "x)")));
  };
  addRow("size, MB", "/bytes", 1e6);
  addRow("memory, MB", "/memory_bytes", 1e6);
  addRow("load, ms", "/load_ms", 1);
  if (results.front().contains("accuracy"))
    addRow("accuracy", "/accuracy", 1);
  for (const auto &[index, input] : results.front().at("inputs").items())
    for (const char *figure : {"median", "p99"})
      addRow(cat(cell(input.at("name")), ": ", figure, ", ms"),
             cat("/inputs/", index, "/", figure, "_ms"), 1);
  std::ostringstream out;
  printTable(out, rows);
  for (const Json &result : results)
    if (result.contains("peaks"))
      printProfile(out, result);
  return out.str();
}
