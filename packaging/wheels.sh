#!/usr/bin/env bash
# Builds self-contained wheels into dist/. `./dev wheel` runs this, with its tools on the path.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
readonly work=$PWD/.cache/wheels

# collect_licenses FOLDER PACKAGE...: the notices of the Debian packages that a wheel has parts of.
collect_licenses() {
  mkdir -p "$1"
  for package in "${@:2}"; do cp "/usr/share/doc/$package/copyright" "$1/$package"; done
}

# build SOURCE NAME FLAG...
build() {
  rm -rf "$work/$2/wheel"
  python -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$work/$2/wheel" "$1" \
    --config-settings={build-dir="$work/$2/build",cmake.define.ITC_LICENSES="$work/$2/licenses"} \
    "${@:3}"
}

# Zig's compiler links against the symbols of glibc 2.28, and brings its own C++ library.
runtime_wheel() {
  local triple=$1-linux-gnu
  local flags="-target $triple.2.28 -idirafter /usr/include"
  collect_licenses "$work/$1/licenses" libzstd1 libxxhash0
  CC="python-zig cc $flags" CXX="python-zig c++ $flags" LDFLAGS=-s \
    _PYTHON_HOST_PLATFORM=manylinux_2_28_$1 build packaging/runtime "$1" \
    --config-settings={install.strip=false,cmake.define.CMAKE_LINK_DEPENDS_USE_LINKER=OFF} \
    --config-settings=cmake.define.pkgcfg_lib_Zstd_zstd="/usr/lib/$triple/libzstd.a"
  # It names the oldest tag that the wheel's symbols and libraries allow.
  auditwheel show "$work/$1"/wheel/*.whl | grep -E '"manylinux_2_(17|2[4-8])_'
  mkdir -p dist && cp "$work/$1"/wheel/*.whl dist/
}

# It runs on the glibc that Debian's LLVM was built for, or a later one. That system's C++ library
# is older than the compiler's, so ITC's own code has the latter linked in.
compiler_wheel() {
  local packages
  packages=$(ldd /usr/lib/llvm-22/lib/libMLIR.so /usr/lib/x86_64-linux-gnu/lib{protobuf,zip}.so |
    awk '/=>/ { n = split($3, parts, "/"); print "*/" parts[n] }' | xargs dpkg -S | cut -d: -f1)
  # shellcheck disable=SC2086
  collect_licenses "$work/compiler/licenses" $packages libcli11-dev libeigen3-dev libprotobuf-dev \
    libxxhash0 libzip-dev nlohmann-json3-dev
  LDFLAGS="-static-libstdc++" build . compiler
  auditwheel repair --wheel-dir dist "$work"/compiler/wheel/*.whl
}

for wheel in "$@"; do
  case $wheel in
    compiler) compiler_wheel ;;
    x86_64 | aarch64) runtime_wheel "$wheel" ;;
    *) echo "expected compiler, x86_64 or aarch64, but found $wheel" >&2 && exit 2 ;;
  esac
done
