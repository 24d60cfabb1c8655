//===- Native.h - From the llvm dialect to a code image -------------------===//

#pragma once

#include "itc/Codegen/Target.h"
#include "itc/Support/Tensor.h"
#include "mlir/IR/BuiltinOps.h"

namespace itc::codegen {

/// The function, and its section, that the linker puts at the start of an image.
inline constexpr llvm::StringLiteral dispatcherName = "dispatch";
inline constexpr llvm::StringLiteral dispatcherSection = ".dispatch";

/// Optimizes and compiles a module to an ELF object. Several threads may do so at once.
std::string compileObject(mlir::ModuleOp lowered, const Target &target);

/// Links an object into an image: flat bytes that run at any address.
Bytes linkImage(const std::string &object);

} // namespace itc::codegen
