// RUN: itc-opt %s | itc-opt | FileCheck %s
// RUN: itc-opt %s --mlir-print-op-generic | itc-opt | FileCheck %s

!rows = !hir.tensor<[n, 2], f32>
!bytes = !hir.tensor<[n, 2], ui8>
!row = !hir.tensor<[2], f32>
!image = !hir.tensor<[1, w, 2], f32>
!heads = !hir.tensor<[1, 1, n, 2], f32>

// CHECK: mir.weight @w : !hir.tensor<[2, 2], i8> = dense<1> : tensor<2x2xi8> {activation_bits = 8 : i64, bits = 4 : i64}
mir.weight @w : !hir.tensor<[2, 2], i8> = dense<1> : tensor<2x2xi8> {bits = 4, activation_bits = 8}
mir.weight @k : !hir.tensor<[2, 3, 1], f32> = dense<1.0> : tensor<2x3x1xf32>

// CHECK-LABEL: func @layers
func.func @layers(%x: !rows, %image: !image, %ids: !hir.tensor<[n], i64>) {
  // CHECK-NEXT: mir.constant dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32> -> !hir.tensor<[2], f32>
  %c = mir.constant dense<[1.0, 2.0]> : tensor<2xf32> -> !row
  // CHECK-NEXT: mir.quantize %arg0 gain %0 {zero_point = 3 : i64}
  %q = mir.quantize %x gain %c {zero_point = 3} : (!rows, !row) -> !bytes
  // CHECK-NEXT: mir.quantize_rows %arg0 center %0 gain %0
  %r, %s = mir.quantize_rows %x center %c gain %c : (!rows, !row, !row) -> (!bytes, !hir.tensor<[n, 1], f32>)
  // CHECK-NEXT: mir.matmul %1, @w bias %0 {zero_point = 3 : i64}
  %y = mir.matmul %q, @w bias %c {zero_point = 3} : (!bytes, !row) -> !rows
  // CHECK-NEXT: mir.conv %arg1, @k strides [1] dilations [1] low [1] {groups = 2 : i64}
  %z = mir.conv %image, @k strides [1] dilations [1] low [1] {groups = 2} : (!image) -> !image
  // CHECK-NEXT: mir.check_indices %arg2 within [2] "bad"
  mir.check_indices %ids within [2] "bad" : !hir.tensor<[n], i64>
  // CHECK-NEXT: mir.embedding %arg2, @w {layer = "tied"}
  %e = mir.embedding %ids, @w {layer = "tied"} : (!hir.tensor<[n], i64>) -> !rows
  return
}

// CHECK-LABEL: func @tensors
func.func @tensors(%x: !rows, %image: !image, %heads: !heads) {
  // CHECK-NEXT: mir.require [n, 512] "too long"
  mir.require [n, 512] "too long"
  // CHECK-NEXT: mir.view %arg0 offset [0] strides [1, 2]
  %t = mir.view %x offset [0] strides [1, 2] : (!rows) -> !hir.tensor<[2, n], f32>
  // CHECK-NEXT: mir.batch_matmul %arg0, %0
  %p = mir.batch_matmul %x, %t : (!rows, !hir.tensor<[2, n], f32>) -> !hir.tensor<[n, n], f32>
  // CHECK-NEXT: mir.pad %arg0 low [1, 0] value 0.000000e+00
  %a = mir.pad %x low [1, 0] value 0.0 : (!rows) -> !hir.tensor<[n + 1, 2], f32>
  // CHECK-NEXT: mir.concat %arg0, %arg0 axis 1
  %b = mir.concat %x, %x axis 1 : (!rows, !rows) -> !hir.tensor<[n, 4], f32>
  // CHECK-NEXT: mir.pool <maximumf> %arg1 window [2] strides [2] dilations [1] :
  %m = mir.pool <maximumf> %image window [2] strides [2] dilations [1] : (!image) -> !hir.tensor<[1, div(w, 2), 2], f32>
  // CHECK-NEXT: mir.attention %arg2, %arg2, %arg2 scale 5.000000e-01
  %o = mir.attention %heads, %heads, %heads scale 0.5 : (!heads, !heads, !heads) -> !hir.tensor<[1, n, 1, 2], f32>
  // CHECK-NEXT: mir.attention %arg2, %arg2, %arg2 scale 5.000000e-01 words bytes
  %rounded = mir.attention %heads, %heads, %heads scale 0.5 words bytes : (!heads, !heads, !heads) -> !hir.tensor<[1, n, 1, 2], f32>
  // CHECK-NEXT: mir.scan <add> %arg0 axis 0
  %s = mir.scan <add> %x axis 0 : !rows
  // CHECK-NEXT: mir.tap 4, %arg0
  %v = mir.tap 4, %x : !rows
  return
}

// CHECK-LABEL: func @map
func.func @map(%x: !rows, %table: !row) {
  // CHECK-NEXT: mir.map [n, 2] axis 1 (%arg0)
  %y = mir.map [n, 2] axis 1 (%x) : (!rows) -> !hir.tensor<[n, 1], f32> {
  ^bb0(%v: f32):
    // CHECK: mir.index 1
    %i = mir.index 1
    // CHECK-NEXT: mir.size [2 * n]
    %n = mir.size [2 * n]
    // CHECK-NEXT: mir.element %arg1[%1] : !hir.tensor<[2], f32> -> f32
    %e = mir.element %table[%i] : !row -> f32
    // CHECK-NEXT: mir.gelu %3
    %g = mir.gelu %e
    // CHECK-NEXT: mir.reduce <add> %4 : f32
    %sum = mir.reduce <add> %g : f32
    mir.yield %sum : f32
  }
  return
}
