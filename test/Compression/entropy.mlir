// RUN: itc-opt %s --mir-entropy | FileCheck %s

// Two equally likely bins, a quarter of a deviation wide: (2 / 4)^2 / (2 pi e).
// CHECK: mir.weight @signs
// CHECK-SAME: deviation = 3.100000e+01 : f64, entropy = 0.014637{{.*}}, finest_step = 2.500000e-01
mir.weight @signs : !hir.tensor<[2, 2], f32> = dense<[[31.0, -31.0], [-31.0, 31.0]]> : tensor<2x2xf32>

// CHECK: mir.weight @zeros
// CHECK-SAME: deviation = 0.000000e+00 : f64, entropy = 1.000000e+00
mir.weight @zeros : !hir.tensor<[2, 2], f32> = dense<0.0> : tensor<2x2xf32>

// CHECK: mir.weight @quantized {{.*}} tensor<2x2xi8>{{$}}
mir.weight @quantized : !hir.tensor<[2, 2], i8> = dense<1> : tensor<2x2xi8>
