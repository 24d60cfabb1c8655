// RUN: itc-opt %s | itc-opt | FileCheck %s
// RUN: itc-opt %s --mlir-print-op-generic | itc-opt | FileCheck %s

// CHECK-LABEL: func private @types
// CHECK-SAME: !hir.tensor<[], i1>
// CHECK-SAME: !hir.tensor<[batch, 2 * sequence + 1, div(h, 2), 768], f32>
// CHECK-SAME: !hir.tensor<[min(n, 512), max(n - 3, 0), -a + 4], ui8>
func.func private @types(!hir.tensor<[], i1>,
                         !hir.tensor<[batch, 2 * sequence + 1, div(h, 2), 768], f32>,
                         !hir.tensor<[min(n, 512), max(n - 3, 0), -a + 4], ui8>)

// CHECK-LABEL: func private @extents_are_canonical
// CHECK-SAME: !hir.tensor<[a * b + 2 * a, 2 * n, div(n, 4), n], f16>
func.func private @extents_are_canonical(
    !hir.tensor<[a + b * a + a, div(4 * n, 2), div(div(n, 2), 2), min(n, n + 1)], f16>)

// CHECK-LABEL: func @constants
func.func @constants() {
  // CHECK-NEXT: hir.constant dense<[1.500000e+00, 2.000000e+00]> : tensor<2xf32>
  %0 = hir.constant dense<[1.5, 2.0]> : tensor<2xf32>
  // CHECK-NEXT: hir.constant dims[n, -9223372036854775808] : !hir.tensor<[2], i64>
  %1 = hir.constant dims[n, -9223372036854775808] : !hir.tensor<[2], i64>
  // CHECK-NEXT: hir.iota axis 1 : !hir.tensor<[1, n], i64>
  %2 = hir.iota axis 1 : !hir.tensor<[1, n], i64>
  // CHECK-NEXT: hir.require [n, 512], "n is {0}"
  hir.require [n, 512], "n is {0}"
  return
}

!rows = !hir.tensor<[n, 8], f32>
!row = !hir.tensor<[1, 8], f32>
!flags = !hir.tensor<[n, 8], i1>
!indices = !hir.tensor<[n, 8], i64>

// CHECK-LABEL: func @primitives
func.func @primitives(%x: !rows, %y: !row) {
  // CHECK-NEXT: hir.unary tanh %arg0 : !hir.tensor<[n, 8], f32>
  %0 = hir.unary tanh %x : !rows
  // CHECK-NEXT: hir.binary add %arg0, %arg1 :
  %1 = hir.binary add %x, %y : (!rows, !row) -> !rows
  // CHECK-NEXT: hir.compare lt %arg0, %arg1 :
  %2 = hir.compare lt %x, %y : (!rows, !row) -> !flags
  // CHECK-NEXT: hir.select %2, %arg0, %arg1 :
  %3 = hir.select %2, %x, %y : (!flags, !rows, !row) -> !rows
  // CHECK-NEXT: hir.cast %arg0 :
  %4 = hir.cast %x : (!rows) -> !indices
  // CHECK-NEXT: hir.reshape %arg0 : {{.*}} -> !hir.tensor<[2 * n, 4], f32>
  %5 = hir.reshape %x : (!rows) -> !hir.tensor<[2 * n, 4], f32>
  // CHECK-NEXT: hir.transpose %arg0 [1, 0] :
  %6 = hir.transpose %x [1, 0] : (!rows) -> !hir.tensor<[8, n], f32>
  // CHECK-NEXT: hir.broadcast %arg1 :
  %7 = hir.broadcast %y : (!row) -> !rows
  // CHECK-NEXT: hir.slice %arg0 starts [n - 1, 7] steps [1, -1] :
  %8 = hir.slice %x starts [n - 1, 7] steps [1, -1] : (!rows) -> !row
  // CHECK-NEXT: hir.pad %arg0 low [n, 0] value 1.000000e+00 :
  %9 = hir.pad %x low [n, 0] value 1.0 : (!rows) -> !hir.tensor<[2 * n, 9], f32>
  // CHECK-NEXT: hir.concat %arg0, %arg1 axis 0 :
  %10 = hir.concat %x, %y axis 0 : (!rows, !row) -> !hir.tensor<[n + 1, 8], f32>
  // CHECK-NEXT: hir.gather %arg0[%4, %4] :
  %11 = hir.gather %x[%4, %4] : (!rows, !indices, !indices) -> !rows
  // CHECK-NEXT: hir.reduce max %arg0 axes [0] :
  %12 = hir.reduce max %x axes [0] : (!rows) -> !row
  // CHECK-NEXT: hir.scan sum %arg0 axis 1 :
  %13 = hir.scan sum %x axis 1 : !rows
  return
}

!matrix = !hir.tensor<[8, 8], f32>
!vector = !hir.tensor<[8], f32>
!signal = !hir.tensor<[n, 8, 8], f32>
!filter = !hir.tensor<[8, 1, 3], f32>
!heads = !hir.tensor<[n, 2, 8, 8], f32>

// CHECK-LABEL: func @named_ops
func.func @named_ops(%x: !rows, %b: !vector, %s: !signal, %f: !filter, %h: !heads, %i: !indices) {
  %w = hir.constant dense<1.0> : tensor<8x8xf32>
  // CHECK: hir.matmul %arg0, %0 bias %arg1 {layer = "dense"} :
  %1 = hir.matmul %x, %w bias %b {layer = "dense"} : (!rows, !matrix, !vector) -> !rows
  // CHECK-NEXT: hir.conv %arg2, %arg3 bias %arg1 strides [1] dilations [2] low [2] groups 8 :
  %2 = hir.conv %s, %f bias %b strides [1] dilations [2] low [2] groups 8
      : (!signal, !filter, !vector) -> !signal
  // CHECK-NEXT: hir.pool max %arg2 window [3] strides [1] dilations [1] low [1] :
  %3 = hir.pool max %s window [3] strides [1] dilations [1] low [1] : (!signal) -> !signal
  // CHECK-NEXT: hir.attention %arg4, %arg4, %arg4 mask %arg4 scale 1.250000e-01 :
  %4 = hir.attention %h, %h, %h mask %h scale 0.125 : (!heads, !heads, !heads, !heads) -> !heads
  // CHECK-NEXT: hir.softmax %arg0 axis 1 :
  %5 = hir.softmax %x axis 1 : !rows
  // CHECK-NEXT: hir.norm %arg0 epsilon 5.000000e-01 centered false :
  %6 = hir.norm %x epsilon 0.5 centered false : !rows
  // CHECK-NEXT: hir.embedding %0[%arg5] :
  %7 = hir.embedding %w[%i] : (!matrix, !indices) -> !signal
  return
}
