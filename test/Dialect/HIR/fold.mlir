// RUN: itc-opt %s --canonicalize | FileCheck %s

!two = !hir.tensor<[2], i64>
!one = !hir.tensor<[1], i64>
!flags = !hir.tensor<[2], i1>

// CHECK-LABEL: func @numbers
// CHECK-NEXT: hir.constant dense<[-3, 0]>
// CHECK-NEXT: return
func.func @numbers() -> !two {
  %x = hir.constant dense<[-7, 7]> : tensor<2xi64>
  %y = hir.constant dense<[2, 0]> : tensor<2xi64>
  %0 = hir.binary div %x, %y : (!two, !two) -> !two
  return %0 : !two
}

// CHECK-LABEL: func @sizes
// CHECK-NEXT: hir.constant dims[div(b, 2), div(a * b, 2)]
// CHECK-NEXT: return
func.func @sizes() -> !two {
  %shape = hir.constant dims[a, b] : !two
  %last = hir.constant dense<-1> : tensor<1xi64>
  %divisor = hir.constant dense<2> : tensor<1xi64>
  %b = hir.gather %shape[%last] : (!two, !one) -> !one
  %size = hir.reduce prod %shape axes [0] : (!two) -> !one
  %both = hir.concat %b, %size axis 0 : (!one, !one) -> !two
  %0 = hir.binary div %both, %divisor : (!two, !one) -> !two
  return %0 : !two
}

// This is how PyTorch exports `expand(n, -1)`.
// CHECK-LABEL: func @provable_comparison
// CHECK-NEXT: hir.constant dims[n, 1]
// CHECK-NEXT: return
func.func @provable_comparison() -> !two {
  %shape = hir.constant dims[n, -1] : !two
  %keep = hir.constant dense<-1> : tensor<1xi64>
  %unit = hir.constant dense<1> : tensor<1xi64>
  %kept = hir.compare eq %shape, %keep : (!two, !one) -> !flags
  %0 = hir.select %kept, %unit, %shape : (!flags, !one, !two) -> !two
  return %0 : !two
}

// CHECK-LABEL: func @open_comparison
// CHECK: hir.compare eq
func.func @open_comparison() -> !flags {
  %shape = hir.constant dims[n, 3] : !two
  %three = hir.constant dense<3> : tensor<1xi64>
  %0 = hir.compare eq %shape, %three : (!two, !one) -> !flags
  return %0 : !flags
}

// CHECK-LABEL: func @symbols_cancel
// CHECK-NEXT: hir.constant dense<0> : tensor<2xi64>
func.func @symbols_cancel() -> !two {
  %shape = hir.constant dims[a, b] : !two
  %0 = hir.binary sub %shape, %shape : (!two, !two) -> !two
  return %0 : !two
}

!square = !hir.tensor<[64, 64], f32>

// CHECK-LABEL: func @constants_do_not_grow
// CHECK: hir.binary add
// CHECK: hir.broadcast
// CHECK: hir.iota
func.func @constants_do_not_grow() -> (!square, !square, !two) {
  %column = hir.constant dense<2.0> : tensor<64x1xf32>
  %row = hir.constant dense<3.0> : tensor<1x64xf32>
  %0 = hir.binary add %column, %row
      : (!hir.tensor<[64, 1], f32>, !hir.tensor<[1, 64], f32>) -> !square
  %1 = hir.broadcast %row : (!hir.tensor<[1, 64], f32>) -> !square
  %2 = hir.iota axis 0 : !two
  return %0, %1, %2 : !square, !square, !two
}

// CHECK-LABEL: func @bad_index_is_left_for_the_run
// CHECK: hir.gather
func.func @bad_index_is_left_for_the_run() -> !one {
  %data = hir.constant dense<5> : tensor<2xi64>
  %index = hir.constant dense<2> : tensor<1xi64>
  %0 = hir.gather %data[%index] : (!two, !one) -> !one
  return %0 : !one
}
