"""The tests drive the real program, which make build leaves in bin."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest

ROOT = Path(__file__).parents[3]
HOST = ROOT / "bin" / "cogdiag"


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """Scripts find this Python, and the program finds nothing of the user's."""
    config = tmp_path_factory.mktemp("home") / "config.toml"
    config.write_text('cache = "text-cache"\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("COGDIAG_CONFIG", str(config))
        yield


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def cogdiag(_environment):
    """Runs the program, and returns its results or, if it must fail, all that it said."""

    def run(*args, fails=False, cwd=None):
        done = subprocess.run([HOST, *map(str, args)], capture_output=True, text=True, cwd=cwd, timeout=280)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr if fails else done.stdout

    return run


@pytest.fixture(scope="session")
def school(cogdiag, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "school"
    cogdiag("simulate", folder, "--students", 150, "--exercises", 24, "--concepts", 4, "--answers", 16)
    return folder


@pytest.fixture
def install(tmp_path):
    """Links a program into tmp_path as a plugin."""

    def link(program):
        path = tmp_path / f"cogdiag-plugin-{program.stem}"
        path.symlink_to(program)
        return path

    return link


@pytest.fixture
def new_project(cogdiag, tmp_path, monkeypatch):
    """Scaffolds a Python project and installs it, with its own copy of the sdk, and returns its executable."""

    def make(kind):
        cogdiag("plugin", "new", "our-model", "--lang", "python", "--kind", kind, cwd=tmp_path)
        site = tmp_path / "site"
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--no-index"]
        subprocess.run([*pip, "--target", site, "-r", "requirements.txt"], cwd=tmp_path / "our-model", check=True)
        monkeypatch.setenv("PYTHONPATH", str(site))
        return site / "bin" / "cogdiag-plugin-our-model"

    return make


@pytest.fixture
def connect(tmp_path_factory):
    """Starts a plugin as the host would, and gives its process and a channel."""

    @contextmanager
    def start(program):
        env = {"COGDIAG_PLUGIN": "cognitive-diagnosis", "PLUGIN_UNIX_SOCKET_DIR": str(tmp_path_factory.mktemp("s"))}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([program], env=os.environ | env, text=True, process_group=0, **pipes) as process:
            socket = next(line for line in process.stdout if line.startswith("1|")).split("|")[3]
            with grpc.insecure_channel(f"unix:{socket}") as channel:
                yield process, channel

    return start
