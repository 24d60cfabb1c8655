//===- Specialization.cpp - Fixes a model's shapes and inputs -------------===//

#include "itc/Frontend/Specialization.h"

#include "itc/Support/Error.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace itc {

/// Calls `body` with the position of the input that `INPUT=TEXT` names, and the text.
static void forEachAssignment(const char *flag, const std::vector<std::string> &assignments,
                              const std::vector<TensorSpec> &inputs,
                              llvm::function_ref<void(size_t, StringRef)> body) {
  std::set<StringRef> seen;
  for (const std::string &assignment : assignments)
    inContext(cat(flag, " ", assignment), [&] {
      auto [name, text] = StringRef(assignment).rsplit('=');
      size_t input = positionOf(inputs, name.str(), "inputs");
      if (text.empty() || !seen.insert(name).second)
        fail("expected one value for '", name.str(), "'");
      body(input, text);
    });
}

static void fixShape(std::vector<TensorSpec> &inputs, size_t input, StringRef text) {
  const Shape &shape = inputs[input].shape;
  llvm::SmallVector<StringRef> extents;
  text.split(extents, 'x');
  if (extents.size() != shape.size())
    fail("expected ", shape.size(), " extents, for the shape ", bracketed(shape));
  for (auto [axis, spelled] : llvm::enumerate(extents)) {
    uint32_t extent = 0;
    if (spelled == "?")
      continue;
    if (spelled.getAsInteger(10, extent))
      fail("expected an extent or '?', but found '", spelled.str(), "'");
    Dim declared = shape[axis];
    if (!declared.name() && declared != extent)
      fail("expected ", declared, " for axis ", axis, ", but found ", extent);
    for (TensorSpec &spec : inputs)
      std::ranges::replace(spec.shape, declared, Dim(extent));
  }
}

static Tensor parseNumber(StringRef text, ElementType type) {
  auto scalar = [&](ElementType parsedAs, auto number) {
    return Tensor::fromValues(parsedAs, {1}, std::array{number}).castLosslessly(type);
  };
  if (text == "true" || text == "false")
    return scalar(ElementType::Bool, text == "true");
  if (int64_t integer = 0; !text.getAsInteger(10, integer))
    return scalar(ElementType::I64, integer);
  if (double real = 0; !text.empty() && !text.getAsDouble(real))
    return scalar(ElementType::F64, real);
  fail("expected a number, but found '", text.str(), "'");
}

static Tensor parseValue(const TensorSpec &input, StringRef text) {
  std::optional<Extents> shape = toExtents(input.shape);
  if (!shape)
    fail("the shape ", bracketed(input.shape), " is not fixed; give it with --shape");
  std::vector<Tensor> numbers;
  for (StringRef number : llvm::split(text, ','))
    numbers.push_back(parseNumber(number.trim(), input.type));
  if (numbers.size() == 1)
    return numbers.front().strided(*shape, Extents(shape->size(), 0));
  if (std::ssize(numbers) != elementCount(*shape))
    fail("expected one number or ", elementCount(*shape), ", but found ", numbers.size());
  return Tensor::concatenate(numbers).reshaped(*shape);
}

std::vector<std::optional<Tensor>> Specialization::apply(std::vector<TensorSpec> &inputs) const {
  forEachAssignment("--shape", shapes, inputs,
                    [&](size_t input, StringRef text) { fixShape(inputs, input, text); });
  std::vector<std::optional<Tensor>> fixed(inputs.size());
  forEachAssignment("--fix", values, inputs, [&](size_t input, StringRef text) {
    fixed[input] = parseValue(inputs[input], text);
  });
  return fixed;
}

} // namespace itc
