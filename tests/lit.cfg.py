"""Files below tests/ with RUN lines. Folders named Inputs or support hold what they use."""
import os
import subprocess

import lit.formats

config = globals()["config"]
config.name = "lockstep"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cl", ".ll", ".spvasm", ".spt", ".sim", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = f"{config.lockstep_source}/tests"
config.test_exec_root = f"{config.lockstep_build}/tests/output"

programs = [f"{config.lockstep_build}/bin", config.llvm_bin]
if config.spirv_prefix:
    programs.append(f"{config.spirv_prefix}/bin")
    config.available_features.add("current-spirv")
config.environment["PATH"] = os.pathsep.join([*programs, os.environ["PATH"]])
config.environment["OCL_ICD_VENDORS"] = f"{config.lockstep_build}/vendors"
config.environment["XDG_CACHE_HOME"] = f"{config.test_exec_root}/cache"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

config.available_features |= {f"llvm-{n}+" for n in range(15, config.llvm_version + 1)}
config.available_features.add(f"llvm-{config.llvm_version}")
if config.sanitize:
    config.available_features.add("sanitized")

# A program that loads our libraries needs the sanitizers' runtime if they do. The loader's
# --preload does not pass it on to children, as LD_PRELOAD would. Such programs leak on their own.
host = ""
if "address" in config.sanitize:
    runtime = subprocess.check_output(
        [config.compiler, "-print-file-name=libclang_rt.asan-x86_64.so"], text=True).strip()
    host = ("env ASAN_OPTIONS=detect_leaks=0 "
            f"/lib64/ld-linux-x86-64.so.2 --preload {runtime}:libstdc++.so.6")

config.substitutions += [
    # `%host /PATH/OF/PROGRAM` runs an outside program that loads the driver.
    ("%host", host),
    # Flags for building a program that does.
    ("%sanitize", f"-fsanitize={config.sanitize}" if config.sanitize else ""),
    # `%exits N COMMAND...` passes only if the command's status is exactly N.
    ("%exits", f"{config.test_source_root}/support/exits"),
    ("%python", "/usr/bin/python3"),
    ("%build", config.lockstep_build),
    ("%root", config.lockstep_source),
]
