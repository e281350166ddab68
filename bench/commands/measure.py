"""Runs a command and measures it together with the plugins that it starts. Linux only."""

import contextlib
import math
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

COGDIAG = Path(__file__).resolve().parents[2] / "bin" / "cogdiag"


@dataclass
class Run:
    seconds: float
    megabytes: float
    """The sum of each process's own peak, so an upper bound."""
    error: str
    """The last line of standard error, if the command failed."""
    stopped: bool

    def __str__(self) -> str:
        if self.stopped:
            return f"over {self.seconds:.0f} s"
        return f"refused in {self.seconds:.2f} s" if self.error else f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def note_peaks(pid: str, kilobytes: dict[str, int]) -> None:
    with contextlib.suppress(OSError):  # A process may end at any moment.
        if found := re.search(r"VmHWM:\s*(\d+)", Path("/proc", pid, "status").read_text()):
            kilobytes[pid] = int(found[1])
        for children in Path("/proc", pid, "task").glob("*/children"):
            for child in children.read_text().split():
                note_peaks(child, kilobytes)


def cogdiag(*words: object, until: str | None = None, limit: float = math.inf) -> Run:
    """Runs to the end, until a line of standard error has the word `until`, or for `limit` seconds."""
    kilobytes: dict[str, int] = {}
    finished, start, line = threading.Event(), time.perf_counter(), ""
    command = [str(COGDIAG), *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:

        def watch() -> None:
            pause = 0.002
            while not finished.wait(pause):
                note_peaks(str(process.pid), kilobytes)
                pause = min(1.5 * pause, 0.1)
                if time.perf_counter() - start > limit:
                    process.terminate()
                    return

        watcher = threading.Thread(target=watch)
        watcher.start()
        failed = False
        for line in process.stderr or ():
            if until and until in line:
                break
        else:
            failed = process.wait() != 0
        seconds = time.perf_counter() - start
        finished.set()
        watcher.join()
        process.terminate()
        process.communicate()
    return Run(seconds, sum(kilobytes.values()) / 1024, line.strip() if failed else "", failed and seconds > limit)


def simulate(folder: Path, students: int, exercises: int, concepts: int, answers: int) -> Path:
    sizes = {"students": students, "exercises": exercises, "concepts": concepts, "answers": answers}
    if error := cogdiag("simulate", folder, *(f"--{name}={size}" for name, size in sizes.items())).error:
        raise SystemExit(error)
    return folder


def print_row(*cells: object, header: bool = False) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))
