// Each target names its real dot instruction, and LLVM selects it.

// DEFINE: %{kernels} = itc-opt %s --mir-prepare --mir-generate-kernels
// DEFINE: %{assembly} = --lower-kernels-to-llvm | mlir-translate --mlir-to-llvmir | llc -mtriple=x86_64

// RUN: %{kernels}=target=avx512-vnni %{assembly} -mattr=+avx512vnni,+avx512bw,+avx512vl \
// RUN:   | FileCheck %s --check-prefix=VNNI
// VNNI-LABEL: tile.uint8.int8.x64:
// VNNI-COUNT-24: vpdpbusd {{.*}}%zmm
// VNNI-NOT: widening
// VNNI-LABEL: tile.int16.int16.x64:
// VNNI-COUNT-24: vpdpwssd {{.*}}%zmm

// RUN: %{kernels}=target=avx-vnni %{assembly} -mattr=+avxvnni | FileCheck %s --check-prefix=VEX
// VEX-LABEL: tile.uint8.int8.x16:
// VEX-COUNT-12: {vex} vpdpbusd {{.*}}%ymm

// RUN: %{kernels}=target=avx2 %{assembly} -mattr=+avx2,+fma | FileCheck %s --check-prefix=AVX2
// AVX2-LABEL: tile.uint8.int8.x16:
// AVX2-COUNT-12: vpmaddubsw {{.*}}%ymm
// AVX2-LABEL: tile.uint8.int8.x16.widening:
// AVX2-NOT: vpmaddubsw
// AVX2-COUNT-24: vpmaddwd {{.*}}%ymm
// AVX2-LABEL: tile.uint8.int8.x16.runs:
// AVX2-COUNT-12: vpaddw {{.*}}%ymm

// RUN: %{kernels}=target=arm64 --lower-kernels-to-llvm | mlir-translate --mlir-to-llvmir \
// RUN:   | llc -mtriple=aarch64 -mattr=+dotprod | FileCheck %s --check-prefix=ARM
// ARM-LABEL: tile.uint8.int8.x16:
// ARM-COUNT-24: sdot v{{[0-9]+}}.4s

// RUN: %{kernels}=target=emulated-avx512-vnni \
// RUN:   | FileCheck %s --check-prefix=EMULATED --implicit-check-not=llvm.call_intrinsic
// EMULATED: arith.muli {{.*}} : vector<64xi32>

// RUN: not %{kernels}=target=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: expected one of the targets x86-64, host, arm64, {{.*}} but found 'z80'

!bytes = !hir.tensor<[n, 4], ui8>
!sums = !hir.tensor<[n, 64], f32>

// Two neighbours of 64 just fit AVX2's 16-bit sums, and two of 65 do not.
mir.weight @fits : !hir.tensor<[64, 4], i8> = dense<64> : tensor<64x4xi8>
mir.weight @overflows : !hir.tensor<[64, 4], i8> = dense<65> : tensor<64x4xi8>

mir.weight @small : !hir.tensor<[64, 4], i8> = dense<3> : tensor<64x4xi8>

func.func @main(%x: !bytes) -> (!sums, !sums, !sums) {
  %a = mir.matmul %x, @fits : (!bytes) -> !sums
  %b = mir.matmul %x, @overflows : (!bytes) -> !sums
  %c = mir.matmul %x, @small : (!bytes) -> !sums
  return %a, %b, %c : !sums, !sums, !sums
}

mir.weight @filter : !hir.tensor<[64, 3, 3, 32], i8> = dense<1> : tensor<64x3x3x32xi8>

func.func @winograd(%x: !hir.tensor<[1, 22, 22, 32], ui8>) -> !hir.tensor<[1, 20, 20, 64], f32> {
  %y = mir.conv %x, @filter strides [1, 1] dilations [1, 1]
      : (!hir.tensor<[1, 22, 22, 32], ui8>) -> !hir.tensor<[1, 20, 20, 64], f32>
  return %y : !hir.tensor<[1, 20, 20, 64], f32>
}
