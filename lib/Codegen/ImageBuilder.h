//===- ImageBuilder.h - The functions and tables of one image -------------===//

#pragma once

#include "Emitter.h"
#include "itc/Codegen/Backend.h"

namespace itc::codegen {

/// Collects an image's functions, each once, and what the runtime must know to
/// call them.
class ImageBuilder {
public:
  /// The constants and messages go to `model`, where all images share them.
  ImageBuilder(mlir::ModuleOp source, const Target &target, CompiledModel &model);

  const Target &target;

  mlir::MLIRContext *getContext() { return code->getContext(); }
  mir::WeightOp weightOf(mir::LayerOpInterface layer) {
    return weights.lookup<mir::WeightOp>(layer.getWeightAttr().getAttr());
  }

  /// Adds the function that `emitter` has built, or finds its twin.
  mlir::LLVM::LLVMFuncOp addFunction(llvm::StringRef kind, Emitter &emitter);
  /// The function of this name, which `build` makes the first time.
  mlir::LLVM::LLVMFuncOp
  getOrBuild(llvm::StringRef name,
             llvm::function_ref<mlir::OwningOpRef<mlir::LLVM::LLVMFuncOp>()> build);
  /// Returns the number by which the dispatcher knows it, which is the same in every image.
  int64_t addEntryPoint(mlir::LLVM::LLVMFuncOp function);
  int64_t addMessage(llvm::StringRef text);
  /// The index of the resident that `pack` makes from a constant, or without one of
  /// the constant itself.
  int64_t addResident(const Constant &constant, mlir::LLVM::LLVMFuncOp pack = {},
                      int64_t bytes = 0);

  /// Adds the dispatcher, and the image, still without its code, to the model.
  mlir::OwningOpRef<mlir::ModuleOp> finish();

private:
  mlir::SymbolTable weights;
  CompiledModel &model;
  mlir::OwningOpRef<mlir::ModuleOp> code;
  llvm::StringMap<mlir::LLVM::LLVMFuncOp> functionsByText;
  /// The dispatcher's functions. The entry points come first, since the others differ by target.
  std::vector<mlir::LLVM::LLVMFuncOp> exported;
  int64_t entryPoints = 0;
  std::vector<Resident> residents;
};

/// Generates the entry point of `function`, and all that it calls.
mlir::LLVM::LLVMFuncOp generateEntryPoint(ImageBuilder &image, mlir::func::FuncOp function);

/// The kernels of a prepared module, which is left as it was.
mlir::OwningOpRef<mlir::ModuleOp> generateKernels(mlir::ModuleOp prepared, const Target &target,
                                                  CompiledModel &model);

} // namespace itc::codegen
