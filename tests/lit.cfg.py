"""Files below tests/ with RUN lines. Folders named Inputs or support hold what they use."""
import os

import lit.formats

config = globals()["config"]
config.name = "lockstep"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cl", ".ll", ".spvasm", ".spt", ".sim", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = f"{config.lockstep_source}/tests"
config.test_exec_root = f"{config.lockstep_build}/tests/output"

config.environment["PATH"] = os.pathsep.join(
    [f"{config.lockstep_build}/bin", config.llvm_bin, os.environ["PATH"]])
config.environment["OCL_ICD_VENDORS"] = f"{config.lockstep_build}/vendors"
config.environment["XDG_CACHE_HOME"] = f"{config.test_exec_root}/cache"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

config.available_features |= {f"llvm-{n}+" for n in range(15, config.llvm_version + 1)}
config.available_features.add(f"llvm-{config.llvm_version}")
if config.sanitize:
    config.available_features.add("sanitized")

config.substitutions += [
    # `%exits N COMMAND...` passes only if the command's status is exactly N.
    ("%exits", f"{config.test_source_root}/support/exits"),
    ("%python", "/usr/bin/python3"),
    ("%build", config.lockstep_build),
    ("%root", config.lockstep_source),
]
