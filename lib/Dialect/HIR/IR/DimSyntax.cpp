//===- DimSyntax.cpp - Reads and prints symbolic sizes --------------------===//
//
//   sum    ::= `-`? term ((`+` | `-`) term)*
//   term   ::= (integer | atom) (`*` atom)*
//   atom   ::= name | (`div` | `min` | `max`) `(` sum `,` sum `)`
//
//===----------------------------------------------------------------------===//

#include "itc/Dialect/HIR/IR/HIRTypes.h"
#include "itc/Support/Error.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace itc::hir {

/// Sets `result` to what `compute` returns, or reports why there is no such size.
static ParseResult assign(AsmParser &parser, Dim &result, function_ref<Dim()> compute) {
  try {
    result = compute();
    return success();
  } catch (const Error &error) {
    return parser.emitError(parser.getCurrentLocation(), error.what());
  }
}

static ParseResult parseSum(AsmParser &parser, Dim &sum);

static ParseResult parseAtom(AsmParser &parser, Dim &atom) {
  SMLoc location = parser.getCurrentLocation();
  StringRef name;
  if (parser.parseOptionalKeyword(&name))
    return parser.emitError(location, "expected a size");
  if (parser.parseOptionalLParen()) {
    atom = Dim::symbol(name.str());
    return success();
  }
  auto kind = llvm::StringSwitch<std::optional<Dim::Kind>>(name)
                  .Case("div", Dim::Kind::FloorDiv)
                  .Case("min", Dim::Kind::Min)
                  .Case("max", Dim::Kind::Max)
                  .Default(std::nullopt);
  if (!kind)
    return parser.emitError(location) << "expected div, min or max, but found '" << name << "'";
  Dim lhs, rhs;
  if (parseSum(parser, lhs) || parser.parseComma() || parseSum(parser, rhs) || parser.parseRParen())
    return failure();
  return assign(parser, atom, [&] { return Dim::apply(*kind, lhs, rhs); });
}

static ParseResult parseTerm(AsmParser &parser, bool negative, Dim &term) {
  // The magnitude is unsigned so that the lowest integer can be written.
  uint64_t magnitude = 1;
  OptionalParseResult coefficient = parser.parseOptionalInteger(magnitude);
  if (coefficient.has_value() && failed(*coefficient))
    return failure();
  term = static_cast<int64_t>(negative ? -magnitude : magnitude);
  if (coefficient.has_value() && parser.parseOptionalStar())
    return success();
  do {
    Dim atom;
    if (parseAtom(parser, atom) || assign(parser, term, [&] { return term * atom; }))
      return failure();
  } while (succeeded(parser.parseOptionalStar()));
  return success();
}

static ParseResult parseSum(AsmParser &parser, Dim &sum) {
  bool negative = succeeded(parser.parseOptionalMinus());
  do {
    Dim term;
    if (parseTerm(parser, negative, term) || assign(parser, sum, [&] { return sum + term; }))
      return failure();
    negative = succeeded(parser.parseOptionalMinus());
  } while (negative || succeeded(parser.parseOptionalPlus()));
  return success();
}

ParseResult parseDims(AsmParser &parser, Shape &dims) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                        [&] { return parseSum(parser, dims.emplace_back()); });
}

void printDims(AsmPrinter &printer, const Shape &dims) { printer << bracketed(dims); }

} // namespace itc::hir
