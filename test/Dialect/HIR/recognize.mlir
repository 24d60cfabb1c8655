// RUN: itc-opt %s --hir-recognize | FileCheck %s

!rows = !hir.tensor<[n, 8], f32>
!column = !hir.tensor<[n, 1], f32>
!unit = !hir.tensor<[1, 1], f32>

// CHECK-LABEL: func @gelu
// CHECK: %[[LATE:.*]] = hir.unary gelu %arg0
// CHECK: %[[EARLY:.*]] = hir.unary gelu %arg0
// CHECK: %[[DOUBLE:.*]] = hir.binary mul
// CHECK: return %[[LATE]], %[[EARLY]], %[[DOUBLE]]
func.func @gelu(%x: !rows) -> (!rows, !rows, !rows) {
  %root = hir.constant dense<1.4142135> : tensor<1x1xf32>
  %one = hir.constant dense<1.0> : tensor<1x1xf32>
  %half = hir.constant dense<0.5> : tensor<1x1xf32>
  %0 = hir.binary div %x, %root : (!rows, !unit) -> !rows
  %1 = hir.unary erf %0 : !rows
  %gate = hir.binary add %one, %1 : (!unit, !rows) -> !rows

  %2 = hir.binary mul %x, %gate : (!rows, !rows) -> !rows
  %late = hir.binary mul %2, %half : (!rows, !unit) -> !rows
  %3 = hir.binary mul %half, %x : (!unit, !rows) -> !rows
  %early = hir.binary mul %gate, %3 : (!rows, !rows) -> !rows
  %double = hir.binary mul %gate, %x : (!rows, !rows) -> !rows
  return %late, %early, %double : !rows, !rows, !rows
}

// CHECK-LABEL: func @softmax
// CHECK-NEXT: hir.softmax %arg0 axis 1
// CHECK-NEXT: return
func.func @softmax(%x: !rows) -> !rows {
  %0 = hir.reduce max %x axes [1] : (!rows) -> !column
  %1 = hir.binary sub %x, %0 : (!rows, !column) -> !rows
  %2 = hir.unary exp %1 : !rows
  %3 = hir.reduce sum %2 axes [1] : (!rows) -> !column
  %4 = hir.binary div %2, %3 : (!rows, !column) -> !rows
  return %4 : !rows
}

// CHECK-LABEL: func @layer_norm
// CHECK-NEXT: hir.norm %arg0 epsilon 2.500000e-01 centered true
// CHECK-NEXT: return
func.func @layer_norm(%x: !rows) -> !rows {
  %count = hir.constant dense<8.0> : tensor<1x1xf32>
  %epsilon = hir.constant dense<0.25> : tensor<1x1xf32>
  %0 = hir.reduce sum %x axes [1] : (!rows) -> !column
  %1 = hir.binary div %0, %count : (!column, !unit) -> !column
  %2 = hir.binary sub %x, %1 : (!rows, !column) -> !rows
  %3 = hir.binary mul %2, %2 : (!rows, !rows) -> !rows
  %4 = hir.reduce sum %3 axes [1] : (!rows) -> !column
  %5 = hir.binary div %4, %count : (!column, !unit) -> !column
  %6 = hir.binary add %5, %epsilon : (!column, !unit) -> !column
  %7 = hir.unary sqrt %6 : !column
  %8 = hir.binary div %2, %7 : (!rows, !column) -> !rows
  return %8 : !rows
}

// The second result divides by a sum of squares, not by their mean.
// CHECK-LABEL: func @rms_norm
// CHECK: hir.norm %arg0 epsilon 2.500000e-01 centered false
// CHECK-NOT: hir.norm
// CHECK: hir.binary div %arg0
func.func @rms_norm(%x: !rows) -> (!rows, !rows) {
  %one = hir.constant dense<1.0> : tensor<1x1xf32>
  %eighth = hir.constant dense<0.125> : tensor<1x1xf32>
  %epsilon = hir.constant dense<0.25> : tensor<1x1xf32>
  %0 = hir.binary mul %x, %x : (!rows, !rows) -> !rows
  %1 = hir.reduce sum %0 axes [1] : (!rows) -> !column
  %2 = hir.binary mul %1, %eighth : (!column, !unit) -> !column
  %3 = hir.binary add %epsilon, %2 : (!unit, !column) -> !column
  %4 = hir.unary sqrt %3 : !column
  %5 = hir.binary div %one, %4 : (!unit, !column) -> !column
  %6 = hir.binary mul %5, %x : (!column, !rows) -> !rows

  %7 = hir.binary add %1, %epsilon : (!column, !unit) -> !column
  %8 = hir.unary sqrt %7 : !column
  %9 = hir.binary div %x, %8 : (!rows, !column) -> !rows
  return %6, %9 : !rows, !rows
}

!heads = !hir.tensor<[n, 2, s, 4], f32>
!turned = !hir.tensor<[n, 2, 4, s], f32>
!scores = !hir.tensor<[n, 2, s, s], f32>
!mask = !hir.tensor<[n, 1, 1, s], f32>
!factor = !hir.tensor<[1, 1, 1, 1], f32>

// CHECK-LABEL: func @attention
// CHECK-NEXT: hir.attention %arg0, %arg1, %arg2 mask %arg3 scale 1.250000e-01
// CHECK-NEXT: return
func.func @attention(%q: !heads, %k: !heads, %v: !heads, %mask: !mask) -> !heads {
  %half = hir.constant dense<0.5> : tensor<1x1x1x1xf32>
  %0 = hir.binary mul %q, %half : (!heads, !factor) -> !heads
  %1 = hir.binary mul %half, %k : (!factor, !heads) -> !heads
  %2 = hir.transpose %1 [0, 1, 3, 2] : (!heads) -> !turned
  %3 = hir.matmul %0, %2 : (!heads, !turned) -> !scores
  %4 = hir.binary mul %3, %half : (!scores, !factor) -> !scores
  %5 = hir.binary add %mask, %4 : (!mask, !scores) -> !scores
  %6 = hir.softmax %5 axis 3 : !scores
  %7 = hir.matmul %6, %v : (!scores, !heads) -> !heads
  return %7 : !heads
}

// CHECK-LABEL: func @attention_weights_are_an_output
// CHECK-NOT: hir.attention
// CHECK: return
func.func @attention_weights_are_an_output(%q: !heads, %k: !turned) -> (!heads, !scores) {
  %0 = hir.matmul %q, %k : (!heads, !turned) -> !scores
  %1 = hir.softmax %0 axis 3 : !scores
  %2 = hir.matmul %1, %q : (!scores, !heads) -> !heads
  return %2, %1 : !heads, !scores
}

!tokens = !hir.tensor<[n, s, 4], f32>
!pairs = !hir.tensor<[n, s, s], f32>
!hidden = !hir.tensor<[n, 1, s], i1>

// CHECK-LABEL: func @attention_of_rank_3_with_a_fill
// CHECK-DAG: %[[LOW:.*]] = hir.constant dense<0xFF800000>
// CHECK-DAG: %[[ZERO:.*]] = hir.constant dense<0.0
// CHECK: %[[ADDED:.*]] = hir.select %arg1, %[[LOW]], %[[ZERO]]
// CHECK: %[[MASK:.*]] = hir.reshape %[[ADDED]] {{.*}} -> !hir.tensor<[n, 1, 1, s], f32>
// CHECK: hir.attention {{.*}} mask %[[MASK]] scale 1.0
func.func @attention_of_rank_3_with_a_fill(%x: !tokens, %hidden: !hidden) -> !tokens {
  %low = hir.constant dense<0xFF800000> : tensor<1x1x1xf32>
  %0 = hir.transpose %x [0, 2, 1] : (!tokens) -> !hir.tensor<[n, 4, s], f32>
  %1 = hir.matmul %x, %0 : (!tokens, !hir.tensor<[n, 4, s], f32>) -> !pairs
  %2 = hir.select %hidden, %low, %1 : (!hidden, !hir.tensor<[1, 1, 1], f32>, !pairs) -> !pairs
  %3 = hir.softmax %2 axis 2 : !pairs
  %4 = hir.matmul %3, %x : (!pairs, !tokens) -> !tokens
  return %4 : !tokens
}
