import os
import re
import subprocess
import time
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from cogdiag.plugin import plugin_pb2 as pb

UNRULY = Path(__file__).parent / "plugins" / "unruly.py"


@pytest.fixture
def train(cogdiag, school, install, tmp_path):
    install(UNRULY)

    def run(*settings, **expectations):
        flags = [part for setting in settings for part in ("--set", setting)]
        model = ["--model", "unruly", "--out", tmp_path / "model", "--plugin-dir", tmp_path]
        return cogdiag("train", school, *model, *flags, **expectations)

    return run


def test_all_three_interfaces_conform_whatever_they_print(cogdiag):
    output = cogdiag("plugin", "check", UNRULY)
    assert re.findall(r"ok +(\w+): restart", output) == ["unruly", "dots", "stuck"]


def test_an_estimator_can_keep_newcomers(cogdiag):
    assert re.search(r"ok +means: kept newcomers", cogdiag("plugin", "check", UNRULY.with_name("keeper.py")))


def test_options_arrive_typed_and_the_report_is_shown(cogdiag, train, tmp_path):
    train("flag=T", "rate=2", "sizes=8")
    report = cogdiag("explain", tmp_path / "model", "--plugin-dir", tmp_path)
    assert "[True, 2.0, (8,)]" in report
    assert re.search(r"first +4", report)


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("in_fit=raise", r"KeyError: 'missing' \(at unruly.py:\d+ in misbehave, from unruly.py:\d+ in fit\)"),
        ("in_load=raise", r"KeyError: 'missing' \(at unruly.py:\d+ in misbehave, from unruly.py:\d+ in load\)"),
        ("in_load=exit", "SystemExit: the script gave up"),
        ("in_load=ask", "EOFError"),
        ("in_load=essay", r"ValueError: 题+ \(at unruly.py"),
        ("in_fit=crash", r"the fit's process died \(exit code -9\)"),
        ("in_fit=refuse", "in_fit: it is not for schools; choose another"),
        ("rate=-1", "rate: -1 is not between 0 and"),
    ],
)
def test_a_failure_reaches_the_user_on_one_line(train, setting, said):
    assert re.fullmatch(f"cogdiag: .*{said}.*\n", train(setting, fails=True))


def start_endless_fit(channel):
    fit = channel.unary_stream("/cogdiag.plugin.Estimator/Fit", pb.FitRequest.SerializeToString, pb.FitEvent.FromString)
    events = fit(pb.FitRequest(model="unruly", cohort=pb.Cohort(students=20_000)))
    return events, next(events).progress.done


def wait_for_end(pid):
    for _ in range(600):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
        if not state or state.startswith("Z"):
            return
        time.sleep(0.05)
    pytest.fail(f"process {pid} is still running")


def test_a_fit_ends_with_its_call_and_with_the_host(connect):
    with connect(UNRULY) as (process, channel):
        cancelled, pid = start_endless_fit(channel)
        cancelled.cancel()
        wait_for_end(pid)
        _running, pid = start_endless_fit(channel)
        process.stdin.close()
        wait_for_end(pid)
        wait_for_end(process.pid)


def test_a_busy_plugin_is_healthy_and_can_be_cancelled(connect):
    with connect(UNRULY) as (_, channel):
        method = "/cogdiag.plugin.Text/Open"
        call = channel.unary_unary(method, pb.Profile.SerializeToString, pb.ProviderInfo.FromString)
        handle = pb.Handle(model="stuck", digest="d")
        stuck = call.future(pb.Profile(handle=handle, key="wait"))
        with pytest.raises(grpc.FutureTimeoutError):
            stuck.result(timeout=0.2)
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service="plugin"), timeout=20)
        assert health.status == health.SERVING
        stuck.cancel()
        assert call(pb.Profile(handle=handle), timeout=20).identity == "lengths"


def test_a_plugin_run_by_hand_says_what_it_is():
    done = subprocess.run([UNRULY], capture_output=True, text=True)
    assert done.returncode == 1
    assert "This is a plugin" in done.stderr


def test_another_protocol_version_is_refused_with_both_numbers(cogdiag, tmp_path):
    script = tmp_path / "cogdiag-plugin-future"
    serve_next_version = "plugin._server.PROTOCOL_VERSION += 1\nplugin.serve("
    script.write_text(UNRULY.read_text().replace("plugin.serve(", serve_next_version))
    script.chmod(0o700)
    ours = pb.PROTOCOL_VERSION
    said = cogdiag("plugin", "check", script, fails=True)
    assert f"protocol version {ours + 1} and cogdiag speaks version {ours}; update cogdiag" in said


@pytest.mark.parametrize("kind", ["estimator", "text"])
def test_a_new_project_conforms(cogdiag, new_project, kind):
    assert "ok    our-model: restart" in cogdiag("plugin", "check", new_project(kind))


def test_the_go_example_builds_in_its_own_module_and_conforms(cogdiag, root, tmp_path):
    build = ["go", "build", "-trimpath", "-ldflags=-s", "-o", tmp_path]
    subprocess.run(build, cwd=root / "examples" / "twopl", env=os.environ | {"CGO_ENABLED": "0"}, check=True)
    assert "ok    twopl: restart" in cogdiag("plugin", "check", tmp_path / "cogdiag-plugin-twopl")


def test_the_list_shows_each_model_and_passes_over_a_broken_plugin(cogdiag, install, tmp_path):
    install(UNRULY)
    (tmp_path / "cogdiag-plugin-broken").write_text("not a program")
    listed = cogdiag("plugin", "list", "--plugin-dir", tmp_path)
    assert re.search(r"^unruly +estimator +students, exercises, concepts +Predicts one half", listed, re.MULTILINE)
    assert re.search(r"^stuck +text +Never opens", listed, re.MULTILINE)
