// RUN: itc-opt %s --canonicalize | FileCheck %s

!square = !hir.tensor<[2, 2], f32>

// CHECK-LABEL: func @views_and_pads_that_change_nothing
// CHECK-NEXT: %[[T:.*]] = mir.view %arg0 offset [0] strides [1, 2]
// CHECK-NEXT: return %arg0, %arg0, %[[T]]
func.func @views_and_pads_that_change_nothing(%x: !square) -> (!square, !square, !square) {
  %same = mir.view %x offset [0] strides [2, 1] : (!square) -> !square
  %bare = mir.pad %x low [0, 0] value 1.0 : (!square) -> !square
  %transposed = mir.view %x offset [0] strides [1, 2] : (!square) -> !square
  return %same, %bare, %transposed : !square, !square, !square
}
