"""host.py SCENARIO: launches one kernel repeatedly, while something happens to its compiler."""
import contextlib
import ctypes
import os
import select
import signal
import sys
import time
from pathlib import Path

SOURCE = """kernel void sums(global uint *out) {
  uint sum = 0;
  for (uint i = 0; i < get_global_id(0); i++) sum += i;
  out[get_global_id(0)] = sum;
}"""
ITEMS = 4096


def wait_until(condition, meanwhile=lambda: time.sleep(0.01)):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        meanwhile()


def has_ended(calls):
    try:
        return ") Z " in Path(f"/proc/{calls.read_text().split()[-1]}/stat").read_text()
    except OSError:
        return True


def executable_mappings():
    return sum(line.split()[1] == "r-xp" and len(line.split()) == 5
               for line in Path("/proc/self/maps").read_text().splitlines())


class Host:
    def __init__(self):
        os.environ["PYOPENCL_NO_CACHE"] = "1"
        import numpy
        import pyopencl
        self.numpy, self.cl = numpy, pyopencl
        self.calls = Path(os.environ["CALLS"])
        self.calls.write_text("")
        context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices())
        self.queue = pyopencl.CommandQueue(context)
        self.kernel = pyopencl.Kernel(pyopencl.Program(context, SOURCE).build(), "sums")

    def launch(self):
        found, ids = self.numpy.zeros(ITEMS, "u4"), self.numpy.arange(ITEMS)
        out = self.cl.Buffer(self.queue.context, self.cl.mem_flags.COPY_HOST_PTR, hostbuf=found)
        self.kernel(self.queue, (ITEMS,), (256,), out)
        self.cl.enqueue_copy(self.queue, found, out)
        assert (found == ids * (ids - 1) // 2).all()

    def start_compiler(self):
        wait_until(self.calls.read_text, self.launch)

    def finish(self):
        before = executable_mappings()
        wait_until(lambda: executable_mappings() > before, self.launch)
        self.launch()
        assert len(self.calls.read_text().split()) == 1

    def go_on(self):
        for _ in range(200):
            self.launch()

    def notice_nothing(self):
        signals = []
        signal.signal(signal.SIGCHLD, lambda number, _: signals.append(number))
        reading, writing = os.pipe()
        os.set_inheritable(writing, True)
        self.start_compiler()
        os.close(writing)
        assert select.select([reading], [], [], 0)[0], "the compiler holds the pipe open"
        with contextlib.suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)
            sys.exit("wait() sees a child")
        del self.kernel
        wait_until(lambda: has_ended(self.calls))
        assert not signals

    def fork_and_release(self):
        self.start_compiler()
        child = os.fork()
        if child == 0:
            del self.kernel
            ctypes.CDLL(None).exit(0)
        assert os.waitpid(child, 0)[1] == 0
        self.launch()
        assert not has_ended(self.calls)
        del self.kernel
        wait_until(lambda: has_ended(self.calls))

    def exit(self):
        self.start_compiler()
        ctypes.CDLL(None).exit(0)


if sys.argv[1] == "await_end":
    wait_until(lambda: has_ended(Path(sys.argv[2])))
else:
    getattr(Host(), sys.argv[1])()
