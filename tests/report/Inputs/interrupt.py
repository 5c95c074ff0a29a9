"""interrupt.py COMMAND...: sends SIGINT once the command prints a line, and prints its status."""
import signal
import subprocess
import sys

with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                      text=True) as process:
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    print(process.stdout.read(), "status", process.wait())
