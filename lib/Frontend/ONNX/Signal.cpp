//===- Signal.cpp - ONNX's Fourier transforms, windows and filter banks ---===//

#include "Rules.h"
#include "TensorReader.h"
#include "itc/Frontend/Fourier.h"

#include <numbers>

namespace itc::frontend::onnx {

/// Cuts the last axis short, or fills it up with zeros.
static Complex withLength(const Complex &values, const Dim &length) {
  return values.map([&](Expr part) {
    Expr kept = narrow(part, -1, 0, min(length, part.dim(-1)));
    Shape none(part.rank(), 0);
    return pad(kept, none, hir::withExtent(none, part.rank() - 1, length - kept.dim(-1)));
  });
}

static Dim binsOf(const Dim &length) { return floorDiv(length, 2) + 1; }

static Complex spectrumOf(const Complex &signal, bool isOneSided) {
  Complex spectrum = fourier(signal);
  return isOneSided ? withLength(spectrum, binsOf(signal.real.dim(-1))) : spectrum;
}

/// The real signal whose spectrum starts with `half`.
static Expr signalOf(Complex half, const Dim &length) {
  // A bin also stands for its mirror image, unless it is that itself.
  half = withLength(half, binsOf(length));
  Expr bins = indicesAlong(half.real, -1);
  Expr share = where(equal(bins, 0) | equal(bins * 2, length), 1, 2);
  return inverseFourier(withLength(half.map([&](Expr part) { return part * share; }), length)).real;
}

static Expr dft(Node &node, int64_t signalAxis) {
  int64_t axis = node[0].axis(signalAxis);
  auto swap = [&](Expr part) { return swapAxes(part, axis, -1); };
  Complex input = Complex::unpack(node[0]).map(swap);
  bool inverts = node.flag("inverse"), isOneSided = node.flag("onesided");
  Dim length = inverts && isOneSided ? 2 * (input.real.dim(-1) - 1) : input.real.dim(-1);
  if (node.optional(1))
    length = node[1].asSize();

  if (inverts && isOneSided)
    return unsqueeze(swap(signalOf(input, length)), {-1});
  input = withLength(input, length);
  return (inverts ? inverseFourier(input) : spectrumOf(input, isOneSided)).map(swap).pack();
}

static Expr stft(Node &node) {
  // PyTorch leaves out the axis of a real signal's one part.
  Complex signal = node[0].rank() == 2 ? Complex{node[0], {}} : Complex::unpack(node[0]);
  Expr window = node.optional(2);
  Dim step = node[1].asSize();
  Dim length = node.optional(3) ? node[3].asSize() : window ? window.dim(0) : signal.real.dim(-1);
  Complex framed = signal.map([&](Expr part) {
    return window ? frames(part, length, step) * window : frames(part, length, step);
  });
  return spectrumOf(framed, node.flag("onesided", true)).pack();
}

static ElementType outputType(Node &node) {
  return toElementType(node.integer("output_datatype", ::onnx::TensorProto::FLOAT));
}

/// A window that is a sum of cosines, with the amplitudes of harmonics 0, 1 and 2.
static Rule cosineWindow(double level, double first, double second) {
  return [=](Node &node) {
    Dim size = node[0].asSize();
    node.graph().requireNonNegative(size);
    Dim period = node.flag("periodic", true) ? size : size - 1;
    Expr angle =
        convert(node.graph().iota(1, 0, size), ElementType::F32) * (2 * std::numbers::pi) / period;
    return convert(level + first * unary(UnaryKind::Cos, angle) +
                       second * unary(UnaryKind::Cos, 2 * angle),
                   outputType(node));
  };
}

static Expr melWeightMatrix(Node &node) {
  GraphBuilder &graph = node.graph();
  Dim filters = node[0].asSize(), length = node[1].asSize();
  graph.requireNonNegative(filters);
  graph.requireNonNegative(length);
  // The scale's factor cancels, and is left out.
  constexpr double knee = 700;
  Expr lowest = log(1 + node[3] / knee), highest = log(1 + node[4] / knee);
  auto corner = [&](double offset) {
    Expr position = convert(graph.iota(2, 1, filters), ElementType::F32) + offset;
    Expr hertz = knee * (exp(lowest + position * (highest - lowest) / (filters + 2)) - 1);
    return unary(UnaryKind::Floor, hertz * (length + 1) / convert(node[2], ElementType::F32));
  };
  Expr left = corner(0), peak = corner(1), right = corner(2);
  Expr bin = convert(graph.iota(2, 0, binsOf(length)), ElementType::F32);
  Expr slope = where(less(bin, peak), (bin - left) / (peak - left), (right - bin) / (right - peak));
  return convert(where(equal(bin, peak), 1, maximum(slope, 0)), outputType(node));
}

void addSignalRules(Rules &rules) {
  rules.add("DFT", 17, [](Node &node) { return dft(node, node.integer("axis", 1)); });
  rules.add("DFT", 20,
            [](Node &node) { return dft(node, node.optional(2) ? node[2].asInteger() : -2); });
  rules.add("STFT", 17, stft);
  rules.add("HannWindow", 17, cosineWindow(0.5, -0.5, 0));
  rules.add("HammingWindow", 17, cosineWindow(25.0 / 46, -21.0 / 46, 0));
  rules.add("HammingWindow", 29, [](Node &node) {
    return cosineWindow(node.number("alpha", 0.54F), -node.number("beta", 0.46F), 0)(node);
  });
  rules.add("BlackmanWindow", 17, cosineWindow(0.42, -0.5, 0.08));
  rules.add("MelWeightMatrix", 17, melWeightMatrix);
}

} // namespace itc::frontend::onnx
