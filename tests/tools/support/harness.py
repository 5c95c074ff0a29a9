"""What the Python tests of the command line share. Each test runs in a folder of its own."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

KERNELS = str(Path(__file__).resolve().parent.parent / "Inputs" / "kernels.cl")


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def lockstep(self, *words, status=0, **options):
        result = subprocess.run(["lockstep", *words], capture_output=True, text=True, timeout=120,
                                errors="replace", **options)
        self.assertEqual(result.returncode, status, result.stderr + result.stdout)
        return result

    def kernel(self, name, launch, **options):
        """Runs one of Inputs/kernels.cl, on one work-item unless the launch says otherwise."""
        return self.lockstep("run", KERNELS, "--kernel", name, "--global", "1", *launch.split(),
                             **options)

    def prints(self, name, launch, expected):
        self.assertEqual(self.kernel(name, launch).stdout, expected + "\n")

    def refused(self, result, cause):
        self.assertEqual(result.stdout, "")
        self.assertIn(cause, result.stderr)
