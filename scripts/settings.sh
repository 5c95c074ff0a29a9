# shellcheck shell=bash
# The settings that the scripts share. BUILD is the build folder, relative to the checkout.
LLVM=${LLVM:-22}
SANITIZE=${SANITIZE:-}
if [[ -z ${BUILD:-} ]]; then
  BUILD=build
  [[ $LLVM == 22 ]] || BUILD+=-$LLVM
  [[ -z $SANITIZE ]] || BUILD+=-${SANITIZE%%,*}
fi
