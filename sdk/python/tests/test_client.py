import io
import os
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from cogdiag import client as module
from cogdiag.client import APIError, Client, JobError

KEY = "a-key-that-only-these-tests-know"
IDS = {"student": str, "exercise": str, "concept": str}


@pytest.fixture(scope="module")
def plugin_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("plugins")


@pytest.fixture(scope="module")
def url(root, plugin_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    command = [
        root / "bin" / "cogdiag",
        "serve",
        "--addr",
        "127.0.0.1:0",
        "--store",
        folder / "store",
        "--plugin-dir",
        plugin_dir,
    ]
    with subprocess.Popen(command, env=os.environ | {"COGDIAG_API_KEY": KEY}, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://127.0.0.1:\d+", line)))
        finally:
            server.kill()


@pytest.fixture(scope="module")
def client(url, school):
    with Client(url, KEY) as client:
        client.upload("school", school)
        client.train("school", settings={"steps": 20})
        yield client


@pytest.fixture(scope="module")
def responses(school):
    return pd.read_csv(school / "responses.csv", dtype=IDS)


def test_frames_give_what_the_command_gives(client, cogdiag, school, responses, tmp_path, monkeypatch):
    (tmp_path / "model").write_bytes(client.request("GET", "/v1/models/school/versions/1/file"))
    want = pd.read_csv(io.StringIO(cogdiag("diagnose", tmp_path / "model", school, "--format", "csv")), dtype=IDS)
    monkeypatch.setattr(module, "_PAGE", 64)
    for got in client.diagnose("school"), client.diagnose_responses("school", responses):
        assert_frame_equal(got.drop(columns="name"), want[got.columns.drop("name")], check_dtype=False, atol=1e-5)

    pairs = responses[["student", "exercise"]].iloc[::-50]
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    want = pd.read_csv(io.StringIO(cogdiag("predict", tmp_path / "model", school, "--pairs", tmp_path / "pairs.csv")))
    got = client.predict("school", pairs)
    assert got.index.equals(pairs.index)
    assert got.probability.tolist() == pytest.approx(want.probability.tolist(), abs=1e-5)


def test_filters(client):
    assert set(client.diagnose("school", students="s001").student) == {"s001"}
    assert client.diagnose("school", students=[]).empty


def test_frames_as_pandas_holds_them(client):
    responses = pd.DataFrame(
        {
            "student": ["007", "007", "007", "题, 二"],
            "exercise": [12.0, 13.0, 12.0, 12.0],
            "score": [True, None, False, None],
            "time": pd.to_datetime(["2026-05-04 09:30+02:00", None, "2026-05-06 09:30+02:00", None]),
        }
    )
    exercises = pd.DataFrame({"exercise": [12, 13], "concepts": [["c1", 7], ["c1"]], "text": [None, "Add."]}).set_index(
        "exercise"
    )
    concepts = pd.DataFrame({"concept": [7], "name": ["Seven"]})
    with pytest.warns(UserWarning, match="score"):
        client.upload("odd", responses=responses, exercises=exercises, concepts=concepts)
    stored = client.diagnose("odd", model="school", students=["007"], concepts=["7"])
    passed = client.diagnose_responses("school", responses, exercises=exercises, concepts=concepts)
    for got in stored, passed.query("student == '007' and concept == '7'"):
        assert got[["student", "name", "evidence", "earned"]].to_numpy().tolist() == [["007", "Seven", 2, 1]]
    assert passed.query("student == '题, 二'").evidence.sum() == 0
    assert "odd" in set(client.datasets().name)


def test_a_plugin_is_used_by_a_server_that_was_already_running(client, plugin_dir):
    (plugin_dir / "cogdiag-plugin-unruly").symlink_to(Path(__file__).parent / "plugins" / "unruly.py")
    assert client.train("school", "dots", name="ours", settings={"steps": 20})["version"] == 1
    assert "ours" in set(client.models().name)
    assert client.diagnose("school", model="ours").expected_score.between(0, 1).all()
    with pytest.raises(JobError, match=r"KeyError: 'missing' \(at .*:\d+ in misbehave"):
        client.train("school", "unruly", name="broken", settings={"in_fit": "raise"})


def test_evaluate(client):
    table = client.evaluate("school", "factors", scenarios=["standard", "later"], seeds=1)
    assert table.query("scenario == 'standard' and model == 'factors'").auc.item() > 0.6
    assert set(table.scenario) == {"standard", "later"}


def test_errors_name_the_cause(client, url, responses):
    with pytest.raises(APIError, match=r'responses\[0\].exercise: .*"nowhere".* \(HTTP 422\)'):
        client.diagnose_responses("school", responses.head(1).assign(exercise="nowhere"))
    with pytest.raises(ValueError, match="student is missing in row 0"):
        client.predict("school", responses.head(1).assign(student=None))
    with pytest.raises(ValueError, match="no table answers"):
        client.upload("school", answers=responses)
    with Client(url, "wrong") as stranger, pytest.raises(APIError, match="401"):
        stranger.models()
