// RUN: itc-opt %s --hir-recognize --canonicalize | FileCheck %s

// Core ATen merges the batch and the heads for each product.
// CHECK-LABEL: @merged_batch
// CHECK-NOT: hir.reshape
// CHECK: hir.attention %arg0, %{{.*}}, %arg2 mask %arg3 scale 5.000000e-01
// CHECK-NEXT: return
func.func @merged_batch(%q: !hir.tensor<[n, 2, s, 4], f32>, %k: !hir.tensor<[n, 2, 4, s], f32>,
    %v: !hir.tensor<[n, 2, s, 4], f32>, %mask: !hir.tensor<[n, 1, 1, s], f32>)
    -> !hir.tensor<[n, 2, s, 4], f32> {
  %half = hir.constant dense<0.5> : tensor<1x1x1x1xf32>
  %scaled = hir.binary mul %k, %half
      : (!hir.tensor<[n, 2, 4, s], f32>, !hir.tensor<[1, 1, 1, 1], f32>)
      -> !hir.tensor<[n, 2, 4, s], f32>
  %q3 = hir.reshape %q : (!hir.tensor<[n, 2, s, 4], f32>) -> !hir.tensor<[2 * n, s, 4], f32>
  %k3 = hir.reshape %scaled : (!hir.tensor<[n, 2, 4, s], f32>) -> !hir.tensor<[2 * n, 4, s], f32>
  %v3 = hir.reshape %v : (!hir.tensor<[n, 2, s, 4], f32>) -> !hir.tensor<[2 * n, s, 4], f32>
  %product3 = hir.matmul %q3, %k3
      : (!hir.tensor<[2 * n, s, 4], f32>, !hir.tensor<[2 * n, 4, s], f32>)
      -> !hir.tensor<[2 * n, s, s], f32>
  %product = hir.reshape %product3
      : (!hir.tensor<[2 * n, s, s], f32>) -> !hir.tensor<[n, 2, s, s], f32>
  %scores = hir.binary add %product, %mask
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 1, 1, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %softmax = hir.softmax %scores axis 3 : !hir.tensor<[n, 2, s, s], f32>
  %weights = hir.reshape %softmax
      : (!hir.tensor<[n, 2, s, s], f32>) -> !hir.tensor<[2 * n, s, s], f32>
  %result3 = hir.matmul %weights, %v3
      : (!hir.tensor<[2 * n, s, s], f32>, !hir.tensor<[2 * n, s, 4], f32>)
      -> !hir.tensor<[2 * n, s, 4], f32>
  %result = hir.reshape %result3
      : (!hir.tensor<[2 * n, s, 4], f32>) -> !hir.tensor<[n, 2, s, 4], f32>
  return %result : !hir.tensor<[n, 2, s, 4], f32>
}

// A row that sees no key is zeros. The mask tells which those are.
// CHECK-LABEL: @zeros_for_nan
// CHECK: %[[RESULT:.*]] = hir.attention %arg0, %{{.*}}, %arg2 mask %arg3
// CHECK: %[[LARGEST:.*]] = hir.reduce max %arg3 axes [3]
// CHECK: %[[HIDDEN:.*]] = hir.compare eq %[[LARGEST]]
// CHECK: hir.select %[[HIDDEN]], %{{.*}}, %[[RESULT]]
// CHECK-NOT: hir.softmax
func.func @zeros_for_nan(%q: !hir.tensor<[n, 2, s, 4], f32>, %k: !hir.tensor<[n, 2, 4, s], f32>,
    %v: !hir.tensor<[n, 2, s, 4], f32>, %mask: !hir.tensor<[n, 1, 1, s], f32>)
    -> !hir.tensor<[n, 2, s, 4], f32> {
  %fill = hir.constant dense<0.0> : tensor<1x1x1x1xf32>
  %product = hir.matmul %q, %k
      : (!hir.tensor<[n, 2, s, 4], f32>, !hir.tensor<[n, 2, 4, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %scores = hir.binary add %product, %mask
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 1, 1, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %softmax = hir.softmax %scores axis 3 : !hir.tensor<[n, 2, s, s], f32>
  %hidden = hir.compare ne %softmax, %softmax
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 2, s, s], f32>)
      -> !hir.tensor<[n, 2, s, s], i1>
  %weights = hir.select %hidden, %fill, %softmax
      : (!hir.tensor<[n, 2, s, s], i1>, !hir.tensor<[1, 1, 1, 1], f32>, !hir.tensor<[n, 2, s, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %result = hir.matmul %weights, %v
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 2, s, 4], f32>)
      -> !hir.tensor<[n, 2, s, 4], f32>
  return %result : !hir.tensor<[n, 2, s, 4], f32>
}

// CHECK-LABEL: @ones_for_nan
// CHECK-NOT: hir.attention
func.func @ones_for_nan(%q: !hir.tensor<[n, 2, s, 4], f32>, %k: !hir.tensor<[n, 2, 4, s], f32>,
    %v: !hir.tensor<[n, 2, s, 4], f32>, %mask: !hir.tensor<[n, 1, 1, s], f32>)
    -> !hir.tensor<[n, 2, s, 4], f32> {
  %fill = hir.constant dense<1.0> : tensor<1x1x1x1xf32>
  %product = hir.matmul %q, %k
      : (!hir.tensor<[n, 2, s, 4], f32>, !hir.tensor<[n, 2, 4, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %scores = hir.binary add %product, %mask
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 1, 1, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %softmax = hir.softmax %scores axis 3 : !hir.tensor<[n, 2, s, s], f32>
  %hidden = hir.compare ne %softmax, %softmax
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 2, s, s], f32>)
      -> !hir.tensor<[n, 2, s, s], i1>
  %weights = hir.select %hidden, %fill, %softmax
      : (!hir.tensor<[n, 2, s, s], i1>, !hir.tensor<[1, 1, 1, 1], f32>, !hir.tensor<[n, 2, s, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %result = hir.matmul %weights, %v
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 2, s, 4], f32>)
      -> !hir.tensor<[n, 2, s, 4], f32>
  return %result : !hir.tensor<[n, 2, s, 4], f32>
}

// CHECK-LABEL: @zeros_for_hidden_scores
// CHECK: %[[RESULT:.*]] = hir.attention %arg0, %{{.*}}, %arg2 mask %arg3
// CHECK: %[[LARGEST:.*]] = hir.reduce max %arg3 axes [3]
// CHECK: %[[HIDDEN:.*]] = hir.compare eq %[[LARGEST]]
// CHECK: hir.select %[[HIDDEN]], %{{.*}}, %[[RESULT]]
// CHECK-NOT: hir.softmax
func.func @zeros_for_hidden_scores(%q: !hir.tensor<[n, 2, s, 4], f32>, %k: !hir.tensor<[n, 2, 4, s], f32>,
    %v: !hir.tensor<[n, 2, s, 4], f32>, %mask: !hir.tensor<[n, 1, 1, s], f32>)
    -> !hir.tensor<[n, 2, s, 4], f32> {
  %fill = hir.constant dense<0.0> : tensor<1x1x1x1xf32>
  %lowest = hir.constant dense<0xFF800000> : tensor<1x1x1x1xf32>
  %product = hir.matmul %q, %k
      : (!hir.tensor<[n, 2, s, 4], f32>, !hir.tensor<[n, 2, 4, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %scores = hir.binary add %product, %mask
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 1, 1, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %softmax = hir.softmax %scores axis 3 : !hir.tensor<[n, 2, s, s], f32>
  %masked = hir.compare eq %scores, %lowest
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[1, 1, 1, 1], f32>)
      -> !hir.tensor<[n, 2, s, s], i1>
  %visible = hir.unary not %masked : !hir.tensor<[n, 2, s, s], i1>
  %bytes = hir.cast %visible : (!hir.tensor<[n, 2, s, s], i1>) -> !hir.tensor<[n, 2, s, s], ui8>
  %largest = hir.reduce max %bytes axes [3]
      : (!hir.tensor<[n, 2, s, s], ui8>) -> !hir.tensor<[n, 2, s, 1], ui8>
  %any = hir.cast %largest : (!hir.tensor<[n, 2, s, 1], ui8>) -> !hir.tensor<[n, 2, s, 1], i1>
  %hidden = hir.unary not %any : !hir.tensor<[n, 2, s, 1], i1>
  %weights = hir.select %hidden, %fill, %softmax
      : (!hir.tensor<[n, 2, s, 1], i1>, !hir.tensor<[1, 1, 1, 1], f32>, !hir.tensor<[n, 2, s, s], f32>)
      -> !hir.tensor<[n, 2, s, s], f32>
  %result = hir.matmul %weights, %v
      : (!hir.tensor<[n, 2, s, s], f32>, !hir.tensor<[n, 2, s, 4], f32>)
      -> !hir.tensor<[n, 2, s, 4], f32>
  return %result : !hir.tensor<[n, 2, s, 4], f32>
}
