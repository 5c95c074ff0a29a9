# shellcheck shell=bash
# What the scripts share, once they have changed to the root of the checkout: a --help that shows the
# comment at their top, and their settings. BUILD is the build folder.
if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  cd "$OLDPWD" && sed -n '2,/^[^#]/s/^# \?//p' "$0"
  exit 0
fi

LLVM=${LLVM:-22}
SANITIZE=${SANITIZE:-}
SPIRV=${SPIRV:-current}
if [[ -z ${BUILD:-} ]]; then
  BUILD=build
  [[ $LLVM == 22 ]] || BUILD+=-$LLVM
  [[ $SPIRV == current ]] || BUILD+=-$SPIRV
  [[ -z $SANITIZE ]] || BUILD+=-${SANITIZE%%,*}
fi

# Where the build found the current SPIRV-Tools. Nothing if it has Debian's.
spirv_prefix_of_build() {
  sed -n 's/^LOCKSTEP_SPIRV:[A-Z]*=//p' "$BUILD/CMakeCache.txt"
}
