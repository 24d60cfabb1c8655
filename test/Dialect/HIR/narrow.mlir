// RUN: itc-opt %s --hir-narrow --cse | FileCheck %s

!tokens = !hir.tensor<[n, s, 8], f32>
!token = !hir.tensor<[n, 1, 8], f32>
!matrix = !hir.tensor<[8, 8], f32>
!split = !hir.tensor<[n, s, 2, 4], f32>
!heads = !hir.tensor<[n, 2, s, 4], f32>
!mask = !hir.tensor<[1, 1, s, s], f32>

// `%normed` has two uses, which both become the same slice.
// CHECK-LABEL: func @residual
// CHECK-NEXT: hir.slice %arg0 starts [0, s - 1, 0]
// CHECK-NEXT: hir.norm {{.*}} : !hir.tensor<[n, 1, 8], f32>
// CHECK-NEXT: hir.matmul {{.*}} -> !hir.tensor<[n, 1, 8], f32>
// CHECK-NEXT: hir.binary add {{.*}} -> !hir.tensor<[n, 1, 8], f32>
// CHECK-NEXT: return
func.func @residual(%x: !tokens, %w: !matrix) -> !token {
  %normed = hir.norm %x epsilon 0.5 centered true : !tokens
  %0 = hir.matmul %normed, %w : (!tokens, !matrix) -> !tokens
  %1 = hir.binary add %0, %normed : (!tokens, !tokens) -> !tokens
  %2 = hir.slice %1 starts [0, s - 1, 0] steps [1, 1, 1] : (!tokens) -> !token
  return %2 : !token
}

// CHECK-LABEL: func @attention
// CHECK-NEXT: %[[QUERY:.*]] = hir.slice %arg0 {{.*}} -> !hir.tensor<[n, 2, 1, 4], f32>
// CHECK-NEXT: %[[MASK:.*]] = hir.slice %arg1 {{.*}} -> !hir.tensor<[1, 1, 1, s], f32>
// CHECK-NEXT: hir.attention %[[QUERY]], %arg0, %arg0 mask %[[MASK]]
// CHECK-NEXT: hir.transpose
// CHECK-NEXT: hir.reshape
// CHECK-NEXT: return
func.func @attention(%x: !heads, %mask: !mask) -> !token {
  %0 = hir.attention %x, %x, %x mask %mask scale 0.5 : (!heads, !heads, !heads, !mask) -> !heads
  %1 = hir.transpose %0 [0, 2, 1, 3] : (!heads) -> !split
  %2 = hir.reshape %1 : (!split) -> !tokens
  %3 = hir.slice %2 starts [0, 0, 0] steps [1, 1, 1] : (!tokens) -> !token
  return %3 : !token
}

// CHECK-LABEL: func @different_slices
// CHECK-NEXT: hir.unary exp %arg0
func.func @different_slices(%x: !tokens) -> (!token, !token) {
  %0 = hir.unary exp %x : !tokens
  %1 = hir.slice %0 starts [0, 0, 0] steps [1, 1, 1] : (!tokens) -> !token
  %2 = hir.slice %0 starts [0, 1, 0] steps [1, 1, 1] : (!tokens) -> !token
  return %1, %2 : !token, !token
}

// CHECK-LABEL: func @mixed_axis
// CHECK-NEXT: hir.softmax %arg0
func.func @mixed_axis(%x: !tokens) -> !token {
  %0 = hir.softmax %x axis 1 : !tokens
  %1 = hir.slice %0 starts [0, 0, 0] steps [1, 1, 1] : (!tokens) -> !token
  return %1 : !token
}
