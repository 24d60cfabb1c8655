itc_library(ITCNumerics HOT
  Activations.cpp
  Allocation.cpp
  Comparison.cpp
  Covariance.cpp
  Entropy.cpp
  Metrics.cpp
  Rounding.cpp
  RowUse.cpp
  Steps.cpp
  StoredLayer.cpp
  TableFactors.cpp
  TensorDistance.cpp
  Viterbi.cpp
  LINK ITCSupport)
target_link_libraries(ITCNumerics PRIVATE Eigen3::Eigen)
# The compiler runs the models that it compiles, so it needs AVX2 as they do.
target_compile_options(ITCNumerics PRIVATE -mavx2 -mfma -fno-math-errno)
