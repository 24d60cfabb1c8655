// RUN: itc-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a tensor cannot have the shape [-1]}}
func.func private @f(!hir.tensor<[-1], f32>)

// -----

// expected-error @+1 {{a tensor cannot have elements of type 'i4'}}
func.func private @f(!hir.tensor<[2], i4>)

// -----

func.func @f() {
  // expected-error @+1 {{(C1) expected a static shape, but found [n]}}
  %0 = hir.constant blob<"ab"> : !hir.tensor<[n], f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{(C2) expected the value to have the result's shape}}
  %0 = "hir.constant"() <{value = dense<1> : tensor<2xi64>}> : () ->
      !hir.tensor<[3], i64>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{(C3) expected the value to have 2 entries, but found 1}}
  %0 = hir.constant dims[n] : !hir.tensor<[2], i64>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected a blob's name to be hexadecimal, but found '../x'}}
  %0 = hir.constant blob<"../x"> : !hir.tensor<[2], f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected div, min or max, but found 'mod'}}
  %0 = hir.constant dims[mod(n, 2)] : !hir.tensor<[1], i64>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a size is divided by zero}}
  %0 = hir.constant dims[div(n, 0)] : !hir.tensor<[1], i64>
  return
}
