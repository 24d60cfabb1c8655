# ONNX's messages, for protobuf's lite runtime.
set(proto ${ONNX_PACKAGE_DIR}/onnx-ml.proto)
set(generated ${PROJECT_BINARY_DIR}/include/onnx)
add_custom_command(
  OUTPUT ${generated}/onnx-ml.pb.cc ${generated}/onnx-ml.pb.h
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND protobuf::protoc --proto_path=${ONNX_PACKAGE_DIR} --cpp_out=lite:${generated} ${proto}
  DEPENDS ${proto})
itc_library(ITCONNXProto ${generated}/onnx-ml.pb.cc LINK protobuf::libprotobuf-lite)
target_compile_options(ITCONNXProto PRIVATE -w)

itc_library(ITCFrontend MLIR
  Builder/ControlFlow.cpp
  Builder/Einsum.cpp
  Builder/Elementwise.cpp
  Builder/Expr.cpp
  Builder/Formulas.cpp
  Builder/Fourier.cpp
  Builder/GraphBuilder.cpp
  Builder/Indexing.cpp
  Builder/Layers.cpp
  Builder/Layout.cpp
  Builder/Recurrent.cpp
  Builder/Reductions.cpp
  Builder/Reordering.cpp
  Builder/Resampling.cpp
  Builder/Sampling.cpp
  Builder/Selection.cpp
  Builder/Trigonometry.cpp
  Import.cpp
  ONNX/Activations.cpp
  ONNX/Attention.cpp
  ONNX/ControlFlow.cpp
  ONNX/Creation.cpp
  ONNX/Elementwise.cpp
  ONNX/Indexing.cpp
  ONNX/Inline.cpp
  ONNX/Layers.cpp
  ONNX/Layout.cpp
  ONNX/LinearAttention.cpp
  ONNX/Losses.cpp
  ONNX/Microsoft.cpp
  ONNX/MicrosoftQuantized.cpp
  ONNX/NGrams.cpp
  ONNX/Node.cpp
  ONNX/Normalization.cpp
  ONNX/Quantized.cpp
  ONNX/Rearranging.cpp
  ONNX/Recurrent.cpp
  ONNX/Reductions.cpp
  ONNX/Reordering.cpp
  ONNX/Resampling.cpp
  ONNX/Rules.cpp
  ONNX/Sampling.cpp
  ONNX/Selection.cpp
  ONNX/Signal.cpp
  ONNX/TensorReader.cpp
  ONNX/Translate.cpp
  Specialization.cpp
  Torch/Activations.cpp
  Torch/Archive.cpp
  Torch/Attention.cpp
  Torch/ControlFlow.cpp
  Torch/Convolutions.cpp
  Torch/Creation.cpp
  Torch/Elementwise.cpp
  Torch/Indexing.cpp
  Torch/Inputs.cpp
  Torch/Layout.cpp
  Torch/Node.cpp
  Torch/Normalization.cpp
  Torch/Products.cpp
  Torch/Program.cpp
  Torch/Recurrent.cpp
  Torch/Reductions.cpp
  Torch/Reordering.cpp
  Torch/Resampling.cpp
  Torch/Rules.cpp
  Torch/Scope.cpp
  Torch/Sizes.cpp
  Torch/Slices.cpp
  Torch/Translate.cpp
  Torch/Variable.cpp
  Torch/Views.cpp
  Torch/Weights.cpp
  LINK ITCHIRTransforms ITCONNXProto nlohmann_json::nlohmann_json PkgConfig::Zip)
