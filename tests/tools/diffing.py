import os
import pty
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support.harness import Case

QUICK = """kernel void first(global int *p) { *p ^= 1; }
kernel void second(global int *p) { *p = 1; }"""
SLOW = "kernel void k(global ulong *p) { for (ulong i = 0; i < 1UL << 60; i++) *p += i; }"


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Diffing(Case):
    def setUp(self):
        super().setUp()
        Path("quick.cl").write_text(QUICK)
        Path("old.xml").write_text("old")

    def assert_untouched(self, *others):
        self.assertEqual(sorted(os.listdir()), sorted(["old.xml", "quick.cl", *others]))
        self.assertEqual(Path("old.xml").read_text(), "old")

    def test_a_terminal_shows_progress_and_ctrl_c_leaves_the_old_output_and_no_child(self):
        Path("slow.cl").write_text(SLOW)
        screen, terminal = pty.openpty()
        process = subprocess.Popen(
            f"env --default-signal=INT TERM=xterm lockstep diff slow.cl --global 1 u64:1 "
            f"--max-steps {10**15} --junit old.xml".split(), stderr=terminal)
        self.addCleanup(process.kill)
        os.close(terminal)
        shown = b""
        while b"kernel 1 of 1, 0 work-groups of the original" not in shown:
            shown += os.read(screen, 4096)
        [child] = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), -signal.SIGINT)
        deadline = time.monotonic() + 60
        while is_running(child) and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertFalse(is_running(child))
        self.assert_untouched("slow.cl")

    def test_a_full_disk_leaves_the_old_output(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

        Path("many").mkdir()
        for number in range(400):  # each is one more unreadable file in the report
            Path(f"many/{number:0100}.spv").write_text("no module")
        result = self.lockstep("diff", "many", "--junit", "old.xml", status=2,
                               preexec_fn=limit_files)
        self.assertIn("old.xml: cannot write", result.stderr)
        self.assert_untouched("many")

    def test_bad_usage_names_its_cause_before_any_work(self):
        for words, cause in {"quick.cl --junit gone/a.xml": "gone/a.xml: cannot write",
                             "quick.cl --kernel frist": "it has first, second",
                             ". --kernel first": "--kernel is for one file",
                             "quick.cl quick.cl quick.cl": "give their folder"}.items():
            self.refused(self.lockstep("diff", *words.split(), status=2), cause)


unittest.main()
