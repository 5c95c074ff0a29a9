"""A pytest plugin that fails each test whose kernels have findings.

`lockstep exec` puts this folder on PYTHONPATH, and pytest finds the plugin by the entry point
beside it. The driver appends a line of JSON to the file $LOCKSTEP_RECORD for each report that it
makes during a test; host/opencl/reporter.h describes it.
"""
import json
import os
from typing import Any, Dict, Generator, List

import pytest


class FindingsPlugin:
    def __init__(self, record: str) -> None:
        self.record = record
        self.position = 0

    def take_reports(self, test: str) -> List[str]:
        """The reports for this test that the record has gained since the last call."""
        with open(self.record, "rb") as file:
            file.seek(self.position)
            lines = [line for line in file if line.endswith(b"\n")]  # one may be half written
        self.position += sum(map(len, lines))
        entries = [parse(line) for line in lines if line.startswith(b'{"test":')]
        return [entry["report"] for entry in entries if entry.get("test") == test]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # outermost, to have the last word
    def pytest_runtest_makereport(self, item: Any) -> Generator[None, Any, None]:
        result = (yield).get_result()
        if result.when == "setup" and result.passed:
            return  # the test still runs, and fails for what its fixtures did
        text = "".join(self.take_reports(item.nodeid))
        if not text:
            return
        if result.failed:
            result.sections.append(("Lockstep's findings", text))
        elif not hasattr(result, "wasxfail") or result.passed:
            result.outcome = "failed"
            result.longrepr = text
            vars(result).pop("wasxfail", None)


def parse(line: bytes) -> Dict[str, str]:
    try:
        return json.loads(line)
    except ValueError:  # a crash cut it short
        return {}


def pytest_configure(config: Any) -> None:
    record = os.environ.get("LOCKSTEP_RECORD")
    if record and os.access(record, os.R_OK):
        config.pluginmanager.register(FindingsPlugin(record))
