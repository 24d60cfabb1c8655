// RUN: itc-opt %s --hir-decompose | FileCheck %s --implicit-check-not=hir.matmul \
// RUN:   --implicit-check-not=hir.softmax --implicit-check-not=hir.attention

// Recognition undoes the decomposition of the ops that hold no product.
// RUN: itc-opt %s --hir-decompose --hir-simplify | FileCheck %s --check-prefix=BACK

!rows = !hir.tensor<[n, 8], f32>

// CHECK-LABEL: func @product
// CHECK: hir.binary mul {{.*}} -> !hir.tensor<[n, 8, 2], f32>
// CHECK-NEXT: hir.reduce sum %{{.*}} axes [1]
func.func @product(%x: !rows, %w: !hir.tensor<[8, 2], f32>) -> !hir.tensor<[n, 2], f32> {
  %0 = hir.matmul %x, %w : (!rows, !hir.tensor<[8, 2], f32>) -> !hir.tensor<[n, 2], f32>
  return %0 : !hir.tensor<[n, 2], f32>
}

// CHECK-LABEL: func @windows
// CHECK: hir.pad %arg0 low [0, 0, 1] value 0xFFF0000000000000 : {{.*}} -> !hir.tensor<[1, 1, w + 2], f32>
// CHECK-NEXT: hir.gather {{.*}} -> !hir.tensor<[1, 1, 3, w], f32>
// CHECK-NEXT: hir.reduce max %{{.*}} axes [2]
func.func @windows(%x: !hir.tensor<[1, 1, w], f32>) -> !hir.tensor<[1, 1, w], f32> {
  %0 = hir.pool max %x window [3] strides [1] dilations [1] low [1]
      : (!hir.tensor<[1, 1, w], f32>) -> !hir.tensor<[1, 1, w], f32>
  return %0 : !hir.tensor<[1, 1, w], f32>
}

// CHECK-LABEL: func @rows
// CHECK: hir.unary sqrt
// CHECK: hir.unary exp
// BACK-LABEL: func @rows
// BACK-NEXT: hir.norm %arg0 epsilon 5.000000e-01 centered true
// BACK-NEXT: hir.softmax %0 axis 1
// BACK-NEXT: return
func.func @rows(%x: !rows) -> !rows {
  %0 = hir.norm %x epsilon 0.5 centered true : !rows
  %1 = hir.softmax %0 axis 1 : !rows
  return %1 : !rows
}

!heads = !hir.tensor<[n, 2, s, 4], f32>

// CHECK-LABEL: func @nested
// CHECK: hir.unary exp %{{.*}} : !hir.tensor<[n, 2, s, s], f32>
func.func @nested(%x: !heads) -> !heads {
  %0 = hir.attention %x, %x, %x scale 0.5 : (!heads, !heads, !heads) -> !heads
  return %0 : !heads
}
