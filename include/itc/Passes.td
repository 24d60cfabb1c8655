//===- Passes.td - Every pass, for the manual --------------*- tablegen -*-===//

include "itc/Codegen/Passes.td"
include "itc/Compression/Passes.td"
include "itc/Conversion/Passes.td"
include "itc/Dialect/HIR/Transforms/Passes.td"
include "itc/Dialect/MIR/Transforms/Passes.td"
