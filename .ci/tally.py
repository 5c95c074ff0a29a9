"""Counts the results of groups of checks, for the scripts that run the shared kernels."""
from typing import Callable, Iterator

Result = tuple[str, bool]  # a check's name, and whether it passed


def report(*groups: tuple[Callable[[], Iterator[Result]], int]) -> int:
    """Runs each group, which must pass whole and have that many checks. Gives the exit status."""
    status = 0
    for group, count in groups:
        results = list(group())
        failures = [name for name, passed in results if not passed]
        for name in failures:
            print(f"FAIL {group.__name__}: {name}")
        print(f"{group.__name__}: {len(results) - len(failures)} of {len(results)}")
        if len(results) < count:
            print(f"FAIL {group.__name__}: there should be {count} checks")
        if failures or len(results) < count:
            status = 1
    return status
