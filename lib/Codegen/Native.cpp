//===- Native.cpp - From the llvm dialect to a code image -----------------===//

#include "Native.h"

#include "itc/Support/Error.h"
#include "itc/Support/System.h"
#include "lld/Common/Driver.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

LLD_HAS_DRIVER(elf)

using namespace itc;
using namespace itc::codegen;

static std::unique_ptr<llvm::TargetMachine> createMachine(const Target &target) {
  [[maybe_unused]] static const bool initialized = [] {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    return true;
  }();
  bool isArm = target.architecture == Architecture::Arm;
  llvm::Triple triple(isArm ? "aarch64-unknown-linux-gnu" : "x86_64-unknown-linux-gnu");
  // Unless it is told that `vpdpwssd` is fast, LLVM splits it in two.
  std::string features = (isArm ? "+neon,+" : "+fast-dpwssd,+") + llvm::join(target.features, ",+");
  std::string error;
  const llvm::Target *backend = llvm::TargetRegistry::lookupTarget(triple, error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Fast;
  return std::unique_ptr<llvm::TargetMachine>(
      backend->createTargetMachine(triple, isArm ? "generic" : "x86-64", features, options,
                                   llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

/// The kernels arrive vectorized and unrolled, and need only tidying.
static void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipsUnoptimized(/*DebugLogging=*/false);
  skipsUnoptimized.registerCallbacks(callbacks);
  llvm::PassBuilder builder(&machine, {}, {}, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(
      passes, "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
              "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion),gvn,"
              "instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce"));
  passes.run(module, modules);
}

/// Stores a known number of leading integers as a shorter vector. With a mask, LLVM 22 forgets
/// a truncation where one lane of a register is left, and writes over the next elements.
static void unmaskKnownStores(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *store = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (!store || store->getIntrinsicID() != llvm::Intrinsic::masked_store)
      continue;
    llvm::Value *value = store->getArgOperand(0), *mask = store->getArgOperand(2);
    if (!value->getType()->isIntOrIntVectorTy() || !llvm::isa<llvm::Constant>(mask))
      continue;
    llvm::APInt lanes = llvm::possiblyDemandedEltsInMask(mask);
    if (!lanes.isMask())
      continue;
    llvm::IRBuilder builder(store);
    builder.CreateAlignedStore(
        builder.CreateShuffleVector(value, llvm::createSequentialMask(0, lanes.popcount(), 0)),
        store->getArgOperand(1), llvm::Align(1));
    store->eraseFromParent();
  }
}

/// Selecting instructions takes time that is quadratic in a block's length, and allocating
/// registers in a function's. So a long entry point, which is marked `optnone`, is cut into short
/// blocks, and runs of those become functions.
static void cutIntoParts(llvm::Function &function) {
  constexpr size_t callsInBlock = 4, blocksInPart = 256;
  std::vector<llvm::SmallVector<llvm::BasicBlock *>> chains;
  for (llvm::BasicBlock *block : llvm::to_vector(llvm::make_pointer_range(function))) {
    auto calls =
        llvm::filter_to_vector(llvm::make_pointer_range(*block), llvm::IsaPred<llvm::CallInst>);
    llvm::SmallVector<llvm::BasicBlock *> &chain = chains.emplace_back();
    // From the end, so that each instruction moves once.
    for (size_t left = calls.size(); left > callsInBlock; left -= callsInBlock)
      chain.push_back(block->splitBasicBlock(calls[left - 1]));
    std::ranges::reverse(chain);
  }
  llvm::CodeExtractorAnalysisCache analysis(function);
  for (llvm::ArrayRef<llvm::BasicBlock *> chain : chains)
    for (; chain.size() > blocksInPart; chain = chain.drop_front(blocksInPart))
      llvm::CodeExtractor(chain.take_front(blocksInPart)).extractCodeRegion(analysis);
}

std::string codegen::compileObject(mlir::ModuleOp lowered, const Target &target) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  {
    // Translation creates attributes in a context that may not be thread-safe.
    static std::mutex translating;
    std::scoped_lock lock(translating);
    module = mlir::translateModuleToLLVMIR(lowered, context);
  }
  if (!module)
    fail("the generated code cannot be translated to LLVM IR");
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(target);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  for (llvm::Function &function : *module) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    function.addFnAttr("no-builtins");
    function.addFnAttr("tune-cpu", "generic");
  }
  optimize(*module, *machine);
  llvm::for_each(*module, unmaskKnownStores);
  for (llvm::Function *function : llvm::to_vector(llvm::make_pointer_range(*module)))
    if (function->hasOptNone())
      cutIntoParts(*function);

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(*module);
  return std::string(object);
}

Bytes codegen::linkImage(const std::string &object) {
  llvm::SmallString<128> name;
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory("itc", name))
    fail("cannot make a temporary folder to link in: ", error.message());
  Path folder = name.str().str();
  llvm::scope_exit cleanUp([&] { std::ignore = llvm::sys::fs::remove_directories(name); });

  // Anything writable or imported has no place to go, and fails the link.
  std::string script =
      cat("SECTIONS { .image 0 : { *(", dispatcherSection.str(),
          ") *(.text*) *(.rodata*) } /DISCARD/ : { *(.data* .bss* .got* .eh_frame) } }");
  Path objectPath = folder / "kernels.o", scriptPath = folder / "image.ld",
       imagePath = folder / "image";
  sys::writeFile(objectPath, std::as_bytes(std::span(object)));
  sys::writeFile(scriptPath, std::as_bytes(std::span(script)));

  static std::mutex linking;
  std::scoped_lock lock(linking);
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  lld::Result result =
      lld::lldMain({"ld.lld", "--threads=1", "--oformat=binary", "--entry", dispatcherName.data(),
                    "-T", scriptPath.c_str(), objectPath.c_str(), "-o", imagePath.c_str()},
                   stream, stream, {{lld::Gnu, &lld::elf::link}});
  if (result.retCode != 0)
    fail("cannot link the generated code: ", messages);
  sys::Mapping image = sys::mapFile(imagePath);
  return {image.bytes().begin(), image.bytes().end()};
}
