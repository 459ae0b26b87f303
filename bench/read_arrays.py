"""Times Graft's array readers beside NumPy's. The argument is the path of bench-read-array.

Each reader runs in a process of its own: one warm-up, then the median of five reads from the page
cache. Peak memory is what the reads add to the process.
"""

import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

RUNS = 5


class Reading(NamedTuple):
    seconds: float
    peak_bytes: float
    checksum: int


def peak_bytes() -> float:
    words = Path("/proc/self/status").read_text().split()
    return 1024 * float(words[words.index("VmHWM:") + 1])


def checksum(array: Any) -> int:
    """The same as in read_array.cpp."""
    import numpy as np

    bits = array.ravel().view(np.uint64)
    return int(bits @ np.arange(1, 2 * bits.size, 2, dtype=np.uint64))


def read_with_numpy(path: Path) -> Reading:
    import numpy as np

    def read() -> Any:
        if path.suffix == ".npy":
            return np.ascontiguousarray(np.load(path))
        return np.loadtxt(path, delimiter="," if path.suffix == ".csv" else None)

    before = peak_bytes()
    seconds = []
    for _ in range(1 + RUNS):
        array = None
        start = time.perf_counter()
        array = read()
        seconds.append(time.perf_counter() - start)
    peak = peak_bytes() - before
    return Reading(statistics.median(seconds[1:]), peak, checksum(array))


def read_with_graft(program: str, path: Path) -> Reading:
    output = subprocess.check_output([program, path], text=True).split()
    return Reading(float(output[0]), float(output[1]), int(output[2]))


def compare(program: str, title: str, path: Path, array: Any) -> None:
    with multiprocessing.get_context("spawn").Pool(1) as fresh_process:
        numpy = fresh_process.apply(read_with_numpy, (path,))
    graft = read_with_graft(program, path)
    if graft.checksum != numpy.checksum:
        sys.exit(f"wrong result: {title}")
    print(
        f"{title:<22}{path.stat().st_size / 1e6:8.0f}{array.nbytes / 1e6:9.0f}"
        f"{numpy.seconds:9.2f}{graft.seconds:9.2f}{numpy.seconds / graft.seconds:9.2f}"
        f"{numpy.peak_bytes / 1e6:10.0f}{graft.peak_bytes / 1e6:10.0f}",
        flush=True,
    )
    path.unlink()


def main(program: str) -> None:
    if find_spec("numpy") is None:
        print("\n== Reading arrays: skipped without NumPy")
        return
    import numpy as np

    subprocess.check_call([program])
    print(f"NumPy {np.__version__}: loadtxt, or load into row-major order")
    print(
        f"{'':<22} file MB array MB  NumPy s  Graft s speed-up  NumPy MB  Graft MB",
        flush=True,
    )
    generator = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        for title, name, shape, number, separator in (
            ("text, %.18e", "a.txt", (2000, 2000), "%.18e", " "),
            ("CSV, %.6f", "a.csv", (3250, 3250), "%.6f", ","),
            ("text, one line", "a.txt", (1, 4_000_000), "%.18e", " "),
        ):
            array = generator.normal(size=shape)
            np.savetxt(Path(folder, name), array, fmt=number, delimiter=separator)
            compare(program, title, Path(folder, name), array)
        array = generator.normal(size=(10_000, 10_000))
        for title, stored in ((".npy", array), (".npy, Fortran order", array.T)):
            np.save(Path(folder, "a.npy"), stored)
            compare(program, title, Path(folder, "a.npy"), array)


if __name__ == "__main__":
    main(sys.argv[1])
