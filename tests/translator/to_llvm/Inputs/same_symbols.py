"""Fails if the second IR file declares a builtin that the first, which clang wrote, does not."""
import re
import sys

# clang's header also declares block writes to read-only images, under other names than ours.
MISDECLARED = r"block_write\d*14ocl_image2d_ro"


def declared(path):
    with open(path) as file:
        return set(re.findall(r"^declare .*?@(_Z\w+)\(", file.read(), re.MULTILINE))


known, written = map(declared, sys.argv[1:])
unknown = [name for name in sorted(written - known) if not re.search(MISDECLARED, name)]
print(f"{len(written)} builtins, of which clang does not know:", *unknown, sep="\n")
sys.exit(bool(unknown) or len(written) < 5000)
