//===- Precompiled.cpp - The source that the header is compiled with ------===//
