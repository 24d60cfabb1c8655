//===- ONNX.h - Reads ONNX files ------------------------------------------===//

#pragma once

#include "itc/Frontend/Specialization.h"
#include "itc/Frontend/Survey.h"
#include "itc/Support/System.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace itc::frontend::onnx {

/// Translates a serialized `ModelProto` node by node. Its external data lies
/// under `folder`. `file` is released as soon as it has been parsed.
mlir::OwningOpRef<mlir::ModuleOp> translate(mlir::MLIRContext &context, sys::Mapping file,
                                            const Path &folder,
                                            const Specialization &specialization = {});

Survey survey(mlir::MLIRContext &context, sys::Mapping file);

/// The table of operators, in Markdown.
std::string describeOperators();

/// Reads a file that holds one `TensorProto`, as ONNX's test data does.
Tensor readTensorFile(const Path &file);

} // namespace itc::frontend::onnx
