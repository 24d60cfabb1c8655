//===- LayoutTest.cpp - The algebra of views ------------------------------===//

#include "itc/Dialect/MIR/IR/Strided.h"
#include "itc/Numerics/Basics.h"

#include <gtest/gtest.h>

using namespace itc;
using mir::Layout;

/// The offset of each element, in row-major order.
static Extents offsetsOf(const Layout &layout) {
  Extents offsets{layout.offset.estimate()};
  for (auto [size, stride] : llvm::zip(layout.sizes, layout.strides)) {
    Extents next;
    for (int64_t offset : offsets)
      for (int64_t index = 0; index < size.estimate(); ++index)
        next.push_back(offset + index * stride.estimate());
    offsets = next;
  }
  return offsets;
}

TEST(Layout, AReshapeThatSucceedsMovesNothing) {
  Random random(0);
  auto shapeOf24 = [&] {
    Shape shape(1 + random.below(4), 1);
    for (int64_t factor : {2, 2, 2, 3}) {
      Dim &extent = shape[random.below(std::ssize(shape))];
      extent = extent * factor;
    }
    return shape;
  };
  int views = 0, copies = 0;
  for (int trial = 0; trial < 500; ++trial) {
    Layout layout = Layout::dense(shapeOf24());
    Extents order = hir::axisRange(0, layout.rank());
    std::swap(order[random.below(layout.rank())], order.back());
    layout = layout.transpose(order);
    std::optional<Layout> reshaped = layout.reshape(shapeOf24());
    ASSERT_TRUE(reshaped || !layout.isDense());
    if (reshaped) {
      ASSERT_EQ(offsetsOf(*reshaped), offsetsOf(layout));
    }
    ++(reshaped ? views : copies);
  }
  EXPECT_GT(views, 100);
  EXPECT_GT(copies, 20);
}

TEST(Layout, SplitsAnAxisOfASymbolicTranspose) {
  Dim batch = Dim::symbol("batch"), length = Dim::symbol("length");
  Layout layout = Layout::dense({batch, length, 12}).transpose({1, 0, 2});
  EXPECT_EQ(layout.reshape({length, batch, 3, 4}).value_or(Layout()).strides,
            (Shape{12, length * 12, 4, 1}));
  EXPECT_FALSE(layout.reshape({length * batch, 12}));
}
