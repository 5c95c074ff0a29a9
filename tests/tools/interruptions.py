import os
import pty
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support.harness import KERNELS, Case

SPIN = ["run", KERNELS, "--kernel", "spin", "--global", "1", "i32:1", "--max-steps", str(10**15)]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Interruptions(Case):
    def start(self, *words, **options):
        process = subprocess.Popen(["env", "--default-signal=INT", "lockstep", *words], **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_a_full_disk_leaves_the_old_output(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        Path("out.npy").write_text("old")
        result = self.kernel("nothing", "u8:2000000 --save 0=out.npy", status=2,
                             preexec_fn=limit_files)
        self.refused(result, "out.npy: cannot write")
        self.assertEqual((os.listdir(), Path("out.npy").read_text()), (["out.npy"], "old"))

    def test_a_full_standard_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            process = self.start("inspect", KERNELS, stdout=full, stderr=subprocess.DEVNULL)
        self.assertEqual(process.wait(60), 2)

    def test_a_terminal_shows_progress_and_ctrl_c_leaves_the_old_output(self):
        Path("out.npy").write_text("old")
        screen, terminal = pty.openpty()
        process = self.start(*SPIN, "--save", "0=out.npy", stderr=terminal,
                             env=os.environ | {"TERM": "xterm"})
        os.close(terminal)
        self.assertIn(b"0 of 1 work-groups", os.read(screen, 4096))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), -signal.SIGINT)
        self.assertEqual((os.listdir(), Path("out.npy").read_text()), (["out.npy"], "old"))

    def test_ctrl_c_says_where_the_work_items_are_and_keeps_what_they_printed(self):
        Path("k.cl").write_text('kernel void k(global int *a) {\n  printf("began\\n");\n'
                                "  if (get_global_id(0) == 0)\n    while (!a[1]) a[0]++;\n"
                                "  barrier(CLK_GLOBAL_MEM_FENCE);\n}\n")
        screen, terminal = pty.openpty()
        process = self.start("run", "k.cl", "--global", "3", "--local", "3", "i32:2", "--max-steps",
                             str(10**15), stdout=subprocess.PIPE, stderr=terminal,
                             env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"})
        self.assertIn(b"0 of 1 work-groups", os.read(screen, 4096))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.communicate(timeout=60)[0], b"began\n" * 3)
        os.write(terminal, b"the end")
        shown = b""
        while not shown.endswith(b"the end"):
            shown += os.read(screen, 4096)
        self.assertIn(b"k.cl:4:5: note: 1 work-item of 'k' is in this loop", shown)
        self.assertIn(b"note: 2 work-items of 'k' are ", shown)

    def test_a_hangup_that_is_ignored_does_not_stop_a_translator(self):
        Path("hangup").write_text('#!/bin/sh\nkill -HUP $PPID; sleep 0.2; lockstep-spirv "$@"\n')
        Path("hangup").chmod(0o755)
        self.lockstep("inspect", KERNELS, "--translator", "./hangup",
                      preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))

    def test_ctrl_c_leaves_no_child_and_no_temporary_file(self):
        Path("slow").write_text('#!/bin/sh\n[ "$1" != --version ] || exit\n'
                                'sleep 100 &\necho $! >new && mv new pid\nwait\n')
        Path("slow").chmod(0o755)
        Path("scratch").mkdir()
        process = self.start("inspect", KERNELS, "--translator", "./slow",
                             env=os.environ | {"TMPDIR": "scratch"})
        self.assertTrue(wait_until(Path("pid").exists))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), -signal.SIGINT)
        self.assertTrue(wait_until(lambda: not is_running(Path("pid").read_text().strip())))
        self.assertEqual(os.listdir("scratch"), [])

    def test_colour_follows_no_color(self):
        for setting, coloured in ("", True), ("1", False):
            screen, terminal = pty.openpty()
            self.start("run", "missing.cl", stderr=terminal,
                       env=os.environ | {"TERM": "xterm", "NO_COLOR": setting}).wait(60)
            self.assertEqual(b"\033[" in os.read(screen, 4096), coloured)


unittest.main()
