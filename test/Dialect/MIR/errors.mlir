// RUN: itc-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected a blob or dense elements of the static type}}
mir.weight @weight_c1 : !hir.tensor<[2, 2], f32> = dense<1.0> : tensor<4xf32>

// -----

// expected-error @below {{expected f32, f16 or i8 elements, but found 'i32'}}
mir.weight @weight_c2 : !hir.tensor<[2, 2], i32> = dense<1> : tensor<2x2xi32>

// -----

// expected-error @below {{expected 2 to 8, 16 or 32 bits, but found 12}}
mir.weight @weight_c3 : !hir.tensor<[2, 2], f32> = dense<1.0> : tensor<2x2xf32> {bits = 12}

// -----

func.func @no_weight(%x: !hir.tensor<[1, 2], f32>) {
  // expected-error @below {{expected @w to be a mir.weight}}
  %y = mir.matmul %x, @w : (!hir.tensor<[1, 2], f32>) -> !hir.tensor<[1, 2], f32>
  return
}

// -----

mir.weight @w : !hir.tensor<[3, 2], f32> = dense<1.0> : tensor<3x2xf32>
func.func @matmul_c1(%x: !hir.tensor<[n, 2], f32>) {
  // expected-error @below {{expected the result to be '!hir.tensor<[n, 3], f32>'}}
  %y = mir.matmul %x, @w : (!hir.tensor<[n, 2], f32>) -> !hir.tensor<[n, 2], f32>
  return
}

// -----

mir.weight @w : !hir.tensor<[2, 2], f32> = dense<1.0> : tensor<2x2xf32>
func.func @matmul_c2(%x: !hir.tensor<[n, 2], ui8>) {
  // expected-error @below {{expected the input to be '!hir.tensor<[n, 2], f32>'}}
  %y = mir.matmul %x, @w : (!hir.tensor<[n, 2], ui8>) -> !hir.tensor<[n, 2], f32>
  return
}

// -----

!square = !hir.tensor<[2, 2], f32>
mir.weight @w : !square = dense<1.0> : tensor<2x2xf32>
func.func @matmul_c3(%x: !square) {
  %t = mir.view %x offset [0] strides [1, 2] : (!square) -> !square
  // expected-error @below {{expected an input whose last axis is contiguous}}
  %y = mir.matmul %t, @w : (!square) -> !square
  return
}

// -----

!line = !hir.tensor<[1, w, 1], f32>
mir.weight @k : !hir.tensor<[1, 3, 1], f32> = dense<1.0> : tensor<1x3x1xf32>
func.func @conv_without_padding(%x: !line) {
  // expected-error @below {{has a window past the end of axis 1}}
  %y = mir.conv %x, @k strides [1] dilations [1] : (!line) -> !line
  return
}

// -----

!line = !hir.tensor<[1, 4, 1], f32>
func.func @pool_c2(%x: !line) {
  // expected-error @below {{expected a positive window, stride and dilation}}
  %y = mir.pool <add> %x window [1] strides [0] dilations [1] : (!line) -> !line
  return
}

// -----

!row = !hir.tensor<[4], f32>
func.func @view_c1(%x: !row) {
  %a = mir.view %x offset [3] strides [-1] : (!row) -> !row
  // expected-error @below {{expected an input that is not itself a view}}
  %b = mir.view %a offset [3] strides [-1] : (!row) -> !row
  return
}

// -----

func.func @pad_c1(%x: !hir.tensor<[n], f32>) {
  // expected-error @below {{cannot fit}}
  %y = mir.pad %x low [2] value 0.0 : (!hir.tensor<[n], f32>) -> !hir.tensor<[n + 1], f32>
  return
}

// -----

func.func @map_c1(%x: !hir.tensor<[3], f32>) {
  // expected-error @below {{cannot broadcast '!hir.tensor<[3], f32>' to [n]}}
  %y = mir.map [n] (%x) : (!hir.tensor<[3], f32>) -> !hir.tensor<[n], f32> {
  ^bb0(%v: f32):
    mir.yield %v : f32
  }
  return
}

// -----

func.func @map_c2(%x: !hir.tensor<[n], f32>) {
  // expected-error @below {{cannot give '!hir.tensor<[1], f32>' over [n]}}
  %y = mir.map [n] axis 0 (%x) : (!hir.tensor<[n], f32>) -> !hir.tensor<[1], f32> {
  ^bb0(%v: f32):
    mir.yield %v : f32
  }
  return
}

// -----

func.func @reduce_without_an_axis(%x: !hir.tensor<[n], f32>) {
  %y = mir.map [n] (%x) : (!hir.tensor<[n], f32>) -> !hir.tensor<[n], f32> {
  ^bb0(%v: f32):
    // expected-error @below {{expected its map to have an axis}}
    %sum = mir.reduce <add> %v : f32
    mir.yield %sum : f32
  }
  return
}
