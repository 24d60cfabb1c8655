// RUN: itc-opt %s --split-input-file --convert-hir-to-mir | FileCheck %s

// Each phase has its taps in reverse, and zeros where the window ends.
// CHECK: mir.weight @up {{.*}} = dense<{{\[\[\[}}3.000000e+00], [1.000000e+00]], {{\[\[}}0.000000e+00], [2.000000e+00]]]>
// CHECK: mir.conv %{{.*}}, @up strides [1] dilations [1] low [1]
// CHECK-SAME: -> !hir.tensor<[1, n + 1, 2], f32>
func.func @main(%x: !hir.tensor<[1, 1, n], f32>) -> !hir.tensor<[1, 1, 2 * n + 1], f32> {
  %w = hir.constant dense<[[[1.0, 2.0, 3.0]]]> : tensor<1x1x3xf32>
  %0 = hir.conv_transpose %x, %w strides [2] dilations [1] low [0] groups 1 {layer = "up"}
      : (!hir.tensor<[1, 1, n], f32>, !hir.tensor<[1, 1, 3], f32>)
      -> !hir.tensor<[1, 1, 2 * n + 1], f32>
  return %0 : !hir.tensor<[1, 1, 2 * n + 1], f32>
}

// -----

// CHECK: mir.weight @state
// CHECK: hir.while limit [t]
// CHECK: mir.matmul %{{.*}}, @state
// CHECK: math.tanh
// CHECK: hir.yield
!state = !hir.tensor<[1, 2], f32>
!steps = !hir.tensor<[t, 1, 2], f32>
func.func @main(%x: !steps, %h: !state) -> !steps {
  %w = hir.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %y, %last = hir.recurrent simple %x, %w from (%h)
      {activations = [#hir.activation<tanh>], layer = "state"}
      : (!steps, !hir.tensor<[2, 2], f32>, !state) -> (!steps, !state)
  return %y : !steps
}

// -----

// The channels stay last, and the taps are written out.
// CHECK: mir.check_indices
// CHECK: mir.map [1, 16, 4]
// CHECK-COUNT-2: mir.element
// CHECK-NOT: mir.element
func.func @main(%x: !hir.tensor<[1, 8, 4], f32>, %indices: !hir.tensor<[16, 2], i64>,
                %weights: !hir.tensor<[16, 2], f32>) -> !hir.tensor<[1, 4, 16], f32> {
  %image = hir.transpose %x [0, 2, 1] : (!hir.tensor<[1, 8, 4], f32>) -> !hir.tensor<[1, 4, 8], f32>
  %0 = hir.resize %image[%indices] weights %weights axis 2
      : (!hir.tensor<[1, 4, 8], f32>, !hir.tensor<[16, 2], i64>, !hir.tensor<[16, 2], f32>)
      -> !hir.tensor<[1, 4, 16], f32>
  return %0 : !hir.tensor<[1, 4, 16], f32>
}
