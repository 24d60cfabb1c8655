// The IDMs differ by a factor of 64, and so the steps by 8, until one passes the deviation.
// 0.3002^2 / 12 + 1.15^2 * (8 * 0.3002 / 1.15)^(2 / 4) / 12 / 64 is the squared error.
// RUN: itc-opt %s --mir-adaptive-precision=max-error=0.1 | FileCheck %s --check-prefix=ERROR
// ERROR: @dense {{.*}}activation_bits = 8 {{.*}} importance = "moderate"{{.*}} reason = "as its IDM asks"{{.*}} step = 0.300
// ERROR: @sparse {{.*}}activation_bits = 32 {{.*}} importance = "redundant"{{.*}} reason = "held near 2 bits{{.*}}; 8-bit activations would add too much error"

// A mean of 6 bits is 7.5 and 4.5.
// RUN: itc-opt %s --mir-adaptive-precision="ratio=5.3333 prefer=accuracy" | FileCheck %s --check-prefix=RATIO
// RATIO: @dense {{.*}}activation_bits = 32 {{.*}} importance = "critical"{{.*}} step = 0.0228
// RATIO: @sparse {{.*}} importance = "important"{{.*}} step = 0.182

// Under a size budget, a fiftieth of the limit may always be spent on speed: 1 is within 2 squared.
// RUN: itc-opt %s --mir-adaptive-precision="ratio=5.3333 max-error=100" | FileCheck %s --check-prefix=SPARE
// RUN: itc-opt %s --mir-adaptive-precision="ratio=5.3333 max-error=25" | FileCheck %s --check-prefix=SCARCE
// SPARE: @sparse {{.*}}activation_bits = 8
// SCARCE: @sparse {{.*}}activation_bits = 32

// RUN: itc-opt %s --mir-adaptive-precision="bits=4 layer=sp*=16" | FileCheck %s --check-prefix=PINNED --implicit-check-not=" step"
// PINNED: @dense {{.*}} bits = 4 {{.*}} reason = "pinned"
// PINNED: @sparse {{.*}} bits = 16 {{.*}} reason = "pinned"

// RUN: not itc-opt %s --mir-adaptive-precision=layer=other=4 2>&1 | FileCheck %s --check-prefix=UNMATCHED
// UNMATCHED: no layer matches 'other'

!rows = !hir.tensor<[n, 4], f32>
!matrix = !hir.tensor<[4, 4], f32>

module attributes {mir.original_bytes = 128} {
  mir.weight @dense : !matrix = dense<1.0> : tensor<4x4xf32>
      {deviation = 1.0, entropy = 1.0, sensitivity = 1.0, idm = 0.0625, activation_error = 1.0e-9, work = 16.0}
  mir.weight @sparse : !matrix = dense<-1.0> : tensor<4x4xf32>
      {deviation = 1.0, entropy = 1.0, sensitivity = 0.015625, idm = 0.0009765625, activation_error = 1.0, work = 16.0}

  func.func @main(%x: !rows) -> !rows {
    %h = mir.matmul %x, @dense : (!rows) -> !rows
    %y = mir.matmul %h, @sparse : (!rows) -> !rows
    return %y : !rows
  }
}
