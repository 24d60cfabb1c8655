// RUN: itc-opt %s --mir-unpad | FileCheck %s

!tokens = !hir.tensor<[b, s, 4], f32>
!heads = !hir.tensor<[b, 1, s, 4], f32>
!mixed = !hir.tensor<[b, s, 1, 4], f32>
!keys = !hir.tensor<[b, s], f32>
!mask = !hir.tensor<[b, 1, s, s], f32>
!first = !hir.tensor<[b, 4], f32>
mir.weight @w : !hir.tensor<[4, 4], f32> = dense<1.0> : tensor<4x4xf32>

// CHECK-LABEL: func @reads_the_first_token
// CHECK: %[[STARTS:.*]] = mir.scan <add>
// CHECK: hir.bind_size "live_tokens"
// CHECK: mir.matmul {{.*}} -> !hir.tensor<[1, live_tokens, 4], f32>
// CHECK: mir.packed_attention {{.*}} starts %[[STARTS]]
// CHECK-NOT: mir.attention
func.func @reads_the_first_token(%x: !tokens, %keys: !keys) -> !first {
  %mask = mir.view %keys offset [0] strides [s, 0, 0, 1] : (!keys) -> !mask
  %h = mir.matmul %x, @w : (!tokens) -> !tokens
  %q = mir.view %h offset [0] strides [4 * s, 0, 4, 1] : (!tokens) -> !heads
  %a = mir.attention %q, %q, %q mask %mask scale 0.5 : (!heads, !heads, !heads, !mask) -> !mixed
  %y = mir.view %a offset [0] strides [4 * s, 1] : (!mixed) -> !first
  return %y : !first
}

// The last position may be padding.
// CHECK-LABEL: func @reads_the_last_token
// CHECK-NOT: live_tokens
// CHECK: mir.attention
func.func @reads_the_last_token(%x: !tokens, %keys: !keys) -> !first {
  %mask = mir.view %keys offset [0] strides [s, 0, 0, 1] : (!keys) -> !mask
  %h = mir.matmul %x, @w : (!tokens) -> !tokens
  %q = mir.view %h offset [0] strides [4 * s, 0, 4, 1] : (!tokens) -> !heads
  %a = mir.attention %q, %q, %q mask %mask scale 0.5 : (!heads, !heads, !heads, !mask) -> !mixed
  %y = mir.view %a offset [4 * s - 4] strides [4 * s, 1] : (!mixed) -> !first
  return %y : !first
}

// CHECK-LABEL: func @returns_every_token
// CHECK-NOT: live_tokens
// CHECK: mir.attention
func.func @returns_every_token(%x: !tokens, %keys: !keys) -> !mixed {
  %mask = mir.view %keys offset [0] strides [s, 0, 0, 1] : (!keys) -> !mask
  %h = mir.matmul %x, @w : (!tokens) -> !tokens
  %q = mir.view %h offset [0] strides [4 * s, 0, 4, 1] : (!tokens) -> !heads
  %a = mir.attention %q, %q, %q mask %mask scale 0.5 : (!heads, !heads, !heads, !mask) -> !mixed
  return %a : !mixed
}
