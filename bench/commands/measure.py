"""Runs a command and measures it together with the plugins that it starts. Linux only."""

import contextlib
import math
import os
import re
import resource
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

COGDIAG = Path(__file__).resolve().parents[2] / "bin" / "cogdiag"


@dataclass
class Run:
    seconds: float
    processor_seconds: float
    megabytes: float
    """The sum of each process's own peak, so an upper bound."""
    error: str
    """The last line of standard error, if the command failed."""
    stopped: bool

    def describe(self, processor: bool) -> str:
        if self.stopped:
            return f"over {self.seconds:.0f} s"
        if self.error:
            return "refused"
        return f"{self.processor_seconds if processor else self.seconds:.2f} s, {self.megabytes:.0f} MB"


def note_peaks(pid: str, kilobytes: dict[str, int]) -> None:
    with contextlib.suppress(OSError):  # A process may end at any moment.
        if found := re.search(r"VmHWM:\s*(\d+)", Path("/proc", pid, "status").read_text()):
            kilobytes[pid] = int(found[1])
        for children in Path("/proc", pid, "task").glob("*/children"):
            for child in children.read_text().split():
                note_peaks(child, kilobytes)


def processor_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(
    command: Sequence[object], folder: Path | None = None, until: str | None = None, limit: float = math.inf
) -> Run:
    """Runs in a folder: to the end, until a line of standard error has the word `until`, or for `limit` seconds."""
    kilobytes: dict[str, int] = {}
    finished = threading.Event()
    processor_start = processor_seconds_of_children()
    start = time.perf_counter()
    words = [str(word) for word in command]
    # A folder has a cache of its own, so that no run finds what another build or an earlier day has embedded.
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")} if folder else None
    with subprocess.Popen(
        words, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:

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
        failed, line = False, ""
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
    return Run(
        seconds=seconds,
        processor_seconds=processor_seconds_of_children() - processor_start,
        megabytes=sum(kilobytes.values()) / 1024,
        error=line.strip() if failed else "",
        stopped=failed and seconds > limit,
    )


def print_row(*cells: object, header: bool = False) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))
