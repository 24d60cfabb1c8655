//===- Loading.h - Models and artifacts, ready to run ---------------------===//

#pragma once

#include "itc/Frontend/Specialization.h"
#include "itc/Runtime/Executable.h"
#include "itc/Support/DataSet.h"

#include "mlir/IR/BuiltinOps.h"

namespace itc {

std::unique_ptr<mlir::MLIRContext> createContext();

/// Whether a file is for a front end to read, or else an artifact.
bool isModelFile(const Path &file);

/// A model in `mir`, with the context that it lives in.
struct ImportedModel {
  ImportedModel(const Path &file, const Specialization &specialization);

  /// Compiles it as it is, for this processor.
  std::unique_ptr<Executable> load(int threads) const;
  /// Opens DATA or, if the path is empty, generates inputs that `loaded` runs on.
  DataSet samples(const Path &data, const Executable &loaded,
                  std::span<const std::string> state) const;

  std::unique_ptr<mlir::MLIRContext> context = createContext();
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace itc
