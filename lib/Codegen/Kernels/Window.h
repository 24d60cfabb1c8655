//===- Window.h - Kernels that combine a window in each channel -----------===//

#pragma once

#include "Kernels.h"

namespace itc::codegen {

/// The taps of a window, in *lines* along its last axis. The kernel loops over groups of lines,
/// and unrolls each.
struct Taps {
  /// `mostLines` bounds a group.
  Taps(llvm::ArrayRef<int64_t> sizes, int64_t mostLines);

  llvm::SmallVector<int64_t> sizes;
  int64_t inLine, lines, groups, linesInGroup;
};

/// What a kernel does with its taps. Each vector holds the channels from `channel` on.
class Window {
public:
  Window(KernelEmitter &emit, const Step &step, Taps taps, llvm::ArrayRef<int64_t> strides,
         llvm::ArrayRef<int64_t> dilations)
      : emit(emit), taps(std::move(taps)), step(step), strides(strides), dilations(dilations) {}
  virtual ~Window() = default;
  Window(const Window &) = delete;
  Window &operator=(const Window &) = delete;

  /// A vector takes up to so many registers of 32-bit lanes.
  void emitBody(int64_t mostRegisters);

protected:
  virtual Expr initial(Expr channel, int64_t width) = 0;
  /// Prepares the inputs at one position in each line of a group. The last group repeats the
  /// last line if it has too few.
  virtual Expr prepare(Exprs lines) { return emit.toFloat(lines.front(), /*isUnsigned=*/true); }
  /// The sums after one more position, which is `group * taps.inLine` plus that in the line.
  virtual Expr add(Expr sums, Expr inputs, Expr position, Expr channel) = 0;
  virtual Expr toFloats(Expr sums) { return emit.toFloat(sums); }

  KernelEmitter &emit;
  const Taps taps;

private:
  /// Computes `count` pixels from `pixel` on, in one row, for one vector of channels.
  ExprList sumPixels(Expr row, Expr pixel, int64_t count, Expr channel, Lanes lanes);
  /// Declares the tasks, and loops over this one's rows.
  void forEachRow(llvm::function_ref<void(Expr row)> emitRow);
  /// Into how many stretches a row of floats is cut, so that each stays in the first-level cache.
  Dim stretches() const;
  void emitStretch(Expr row, Expr stretch, int64_t count, Expr channel, Lanes lanes);

  const Step &step;
  llvm::ArrayRef<int64_t> strides, dilations;
};

} // namespace itc::codegen
