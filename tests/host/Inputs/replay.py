"""replay.py CAPTURES SEEN: replays captures, and compares each with what the program read back."""
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

captures, seen = Path(sys.argv[1]), Path(sys.argv[2])
with tempfile.TemporaryDirectory() as scratch:
    for expected in sorted(seen.glob("*.npy"),
                           key=lambda path: (int(path.name.split("-")[0]), path.name)):
        number, name = expected.stem.split("-")
        folder, = captures.glob(f"{number}-*")
        saved = Path(scratch) / "saved.npy"
        subprocess.run(["lockstep", "run", folder / "launch.json", "--save", f"{name}={saved}"],
                       check=True, stdout=subprocess.DEVNULL)
        wanted = np.load(expected).tobytes()
        assert np.load(saved).tobytes() == wanted, expected
        result = folder / "results" / f"{name}.npy"
        assert not result.exists() or np.load(result).tobytes() == wanted, result
        print(folder.name, name, "same")
