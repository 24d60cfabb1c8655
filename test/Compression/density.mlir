// RUN: itc-opt %s --mir-density --split-input-file --verify-diagnostics | FileCheck %s

// (0.5 * 6) / (4 * (1 + 2))
// CHECK: idm = 2.500000e-01
mir.weight @w : !hir.tensor<[2, 2], f32> = dense<1.0> : tensor<2x2xf32>
    {entropy = 0.5, sensitivity = 6.0, redundancy = 2.0}

// -----

// expected-error @below {{the weight 'w' has no sensitivity; run mir-sensitivity first}}
module {
  mir.weight @w : !hir.tensor<[2, 2], f32> = dense<1.0> : tensor<2x2xf32> {entropy = 0.5, redundancy = 2.0}
}
