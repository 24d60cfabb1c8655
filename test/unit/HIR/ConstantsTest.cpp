//===- ConstantsTest.cpp - Tensors as attributes --------------------------===//

#include "itc/Dialect/HIR/IR/Emitter.h"
#include "itc/Support/Error.h"

#include <gtest/gtest.h>

namespace itc::hir {
namespace {

class Constants : public testing::Test {
protected:
  Constants() { context.loadDialect<HIRDialect>(); }

  static Tensor counting(ElementType type, int64_t size) {
    return Tensor::fromValues(type, {size}, axisRange(0, size));
  }
  TensorType typeFor(const Tensor &tensor) {
    return TensorType::get(&context, toShape(tensor.shape()), tensor.type());
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

TEST_F(Constants, EveryTypeAndSizeComesBack) {
  for (int code = 0; code <= static_cast<int>(ElementType::F64); ++code) {
    for (int64_t size : {int64_t(0), int64_t(1), maxInlineElements, maxInlineElements + 1}) {
      Tensor tensor = counting(static_cast<ElementType>(code), size);
      mlir::Attribute attribute = toAttribute(&context, tensor);
      EXPECT_EQ(llvm::isa<BlobAttr>(attribute), size > maxInlineElements);
      EXPECT_EQ(typeFor(tensor).getHostType(), tensor.type());
      EXPECT_TRUE(std::ranges::equal(toTensor(attribute, typeFor(tensor)).bytes(), tensor.bytes()))
          << tensor.type() << " " << size;
    }
  }
}

TEST_F(Constants, EqualContentIsOneAttribute) {
  EXPECT_EQ(toAttribute(&context, counting(ElementType::F32, 1000)),
            toAttribute(&context, counting(ElementType::F32, 1000)));
  Tensor sizes = counting(ElementType::I64, 2);
  EXPECT_EQ(toAttribute({0, 1}, typeFor(sizes)), toAttribute(&context, sizes));
}

TEST_F(Constants, AReshapedWeightIsNotCopied) {
  mlir::OpBuilder builder(&context);
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(builder.getUnknownLoc());
  builder.setInsertionPointToEnd(module->getBody());
  Emitter emit(builder, builder.getUnknownLoc());
  Tensor weight = counting(ElementType::F32, 1000);
  EXPECT_EQ(getConstant(emit.reshape(emit.constant(weight), {10, 100}))->data(), weight.data());
}

TEST_F(Constants, OnlyNamedBlobsSurviveARelease) {
  Tensor kept = counting(ElementType::F32, 1000), dropped = counting(ElementType::I32, 1000);
  mlir::Attribute keptBlob = toAttribute(&context, kept);
  mlir::Attribute droppedBlob = toAttribute(&context, dropped);
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  (*module)->setAttr("test.nested", mlir::ArrayAttr::get(&context, {keptBlob}));

  releaseUnusedWeights(*module);
  EXPECT_NO_THROW(toTensor(keptBlob, typeFor(kept)));
  EXPECT_THROW(toTensor(droppedBlob, typeFor(dropped)), Error);
}

} // namespace
} // namespace itc::hir
