import io
import os
import re
import subprocess
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from cogdiag import _parts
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
        "--auto-train=false",
        "--plugin-dir",
        plugin_dir,
    ]
    environment = os.environ | {"COGDIAG_API_KEY": KEY}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://127.0.0.1:\d+", line)))
            threading.Thread(target=server.stderr.read, daemon=True).start()  # A full pipe would stop the server.
            yield url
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


def test_a_plugin_whose_code_changes_behind_its_launcher_is_named(client, plugin_dir, new_project, tmp_path):
    launcher, site = new_project("estimator"), tmp_path / "site"
    installed = plugin_dir / "cogdiag-plugin-our-model"
    installed.write_text(f'#!/bin/sh\nPYTHONPATH="{site}" PYTHONDONTWRITEBYTECODE=1 exec "{launcher}"\n')
    installed.chmod(0o700)
    client.train("school", "our-model", name="edited")
    before = client.diagnose("school", model="edited", students="s001")

    code = site / "our_model_plugin.py"
    # Python keeps its compiled copy of a file that has the same size, and was changed within the same second.
    code.write_text(code.read_text().replace("0.99", "0.49") + "\n")
    client.train("school", "our-model", name="edited", promote=True)
    assert client.diagnose("school", model="edited").expected_score.max() < 0.491 < before.expected_score.max()
    with pytest.raises(APIError, match=r"cogdiag-plugin-our-model no longer scores .* became 0.49.*\(HTTP 409\)"):
        client.diagnose("school", model="edited", version=1)


def test_change_text_profile(client):
    changed = client.change_text_profile("school", "builtin", keep_in_use=True)
    assert len(changed["text"]["no_text"]["log_loss"]["values"]) == 3


def test_evaluate(client):
    table = client.evaluate("school", "factors", scenarios=["standard", "later"], seeds=1)
    assert table.query("scenario == 'standard' and model == 'factors'").auc.item() > 0.6
    assert set(table.scenario) == {"standard", "later"}


def test_the_client_has_every_operation(client):
    """A new route needs a method, which names it as "METHOD /path", like the others."""
    paths = client.request("GET", "/openapi.json")["paths"]
    served = {f"{method.upper()} {path}" for path, operations in paths.items() for method in operations}
    source = "".join(path.read_text() for path in Path(module.__file__).parent.glob("*.py"))
    assert set(re.findall(r'"((?:GET|POST|PUT|PATCH|DELETE) /[^"]*)"', source)) == served


@pytest.fixture(scope="module")
def term(client, school, responses):
    """The school with dates, event ids and two groups, stored by batches and scored by the school's model."""
    days = pd.Timestamp("2026-09-01") + pd.to_timedelta(responses.index % 4, "D")
    dated = responses.assign(time=days, event=responses.index)
    students = responses.student.unique()
    client.create_dataset("term")
    client.edit(
        "term",
        exercises=client.exercises("school"),
        concepts=client.concepts("school"),
        students=pd.DataFrame({"student": students, "groups": np.resize(["7a", "7b"], len(students)), "name": np.nan}),
    )
    assert client.append("term", dated)["added"] == len(dated)
    return dated


def test_statements_become_responses(client):
    client.create_dataset("records")
    statement = {
        "actor": {"mbox": "mailto:ada@example.org"},
        "verb": {"id": "http://adlnet.gov/expapi/verbs/answered"},
        "object": {"id": "https://example.org/q/1"},
        "result": {"success": True},
    }
    [given] = client.send_statements("records", [statement])
    client.put_statement("records", given, statement)
    counts = client.statement_counts("records")
    assert (counts["stored"], counts["repeated"], client.about_xapi("records")["version"]) == (1, 1, ["1.0.3"])
    client.delete_dataset("records")


def test_a_warehouse_gets_the_students_who_have_changed(client, term, tmp_path):
    first = client.export_changes("term", tmp_path / "first.csv", model="school")
    assert (first.complete, first.model) == (True, "school")
    client.edit("term", students=pd.DataFrame({"student": ["s002"], "name": ["Ben"]}))
    later = client.export_changes("term", tmp_path / "later.csv", first.cursor, model="school")
    rows = pd.read_csv(later.path)
    assert (later.complete, set(rows.student), set(rows.model_version)) == (False, {"s002"}, {first.version})
    assert client.export_changes("term", tmp_path / "answers.zip").version is None


def test_dates_trends_and_events(client, term):
    early = client.diagnose("term", model="school", version=1, as_of=pd.Timestamp("2026-09-02"))
    assert_frame_equal(early, client.diagnose_responses("school", term, as_of="2026-09-02"), atol=1e-5)
    assert early.evidence.sum() < client.diagnose("term", model="school").evidence.sum()
    trend = client.trend("term", "s001", model="school")
    latest = trend[trend.time == trend.time.max()].expected_score.tolist()
    assert trend.time.nunique() == 4
    diagnosis = client.diagnose_student("term", "s001", model="school")
    assert latest == pytest.approx(diagnosis.expected_score.tolist(), abs=1e-4)

    regraded = term.head(1).assign(score=1 - term.score[0])
    assert client.append("term", regraded)["corrected"] == 1
    assert client.responses("term", term.student[0]).query("event == '0'").score.item() == regraded.score.item()
    client.undo("term", client.changes("term").id[0])
    assert client.responses("term", term.student[0]).query("event == '0'").score.item() == term.score[0]
    assert "term" in set(client.events().dataset)


def test_parts_judge_a_new_exercise_from_all_its_answers(client, term, monkeypatch):
    exercises = client.exercises("school")[["exercise", "concepts"]]
    exercises = pd.concat([exercises, exercises.head(1).assign(exercise="new")])
    students = term.student.unique()
    answers = pd.DataFrame({"student": students, "exercise": "new", "score": 0})
    responses = pd.concat([term[["student", "exercise", "score"]], answers[::15]])

    def ask():
        return [
            client.diagnose_responses("school", responses, exercises=exercises),
            client.predict_responses("school", responses, answers, exercises=exercises),
        ]

    whole = ask()
    monkeypatch.setattr(_parts, "BODY_BYTES", 20_000)
    for got, want in zip(ask(), whole, strict=True):
        assert_frame_equal(got, want, atol=1e-5)
    with pytest.raises(ValueError, match="such as 'new', do not fit in one request"):
        client.diagnose_responses("school", pd.concat([responses, answers]), exercises=exercises)


def test_parts_give_what_one_request_gives(client, school, term, monkeypatch):
    students, concepts = term.student.unique()[:40], client.concepts("term").concept
    pairs = term[["student", "exercise"]].sample(300, random_state=0)

    def ask():
        return [
            client.diagnose("term", model="school", students=students, groups=["7a", "7b"], concepts=concepts),
            client.matrix("term", model="school", groups=["7a", "7b"], concepts=concepts).sort_index(),
            client.summary("term", model="school", concepts=concepts),
            client.trend("term", "s001", model="school", concepts=concepts),
            client.predict("term", pairs, model="school"),
            client.predict_responses("school", term, pairs),
            client.diagnose_responses("school", term),
        ]

    whole = ask()
    assert_frame_equal(whole[4], whole[5], atol=1e-5)
    small_limits = {"FILTER_BYTES": 20, "BODY_BYTES": 8000, "BATCH_RESPONSES": 500, "UPLOAD_RESPONSES": 1000}
    for name, limit in small_limits.items():
        monkeypatch.setattr(_parts, name, limit)
    for got, want in zip(ask(), whole, strict=True):
        assert_frame_equal(got, want, atol=1e-5)

    shuffled = term.sample(frac=1, random_state=0)
    reading = client.upload("parts", school / "exercises.csv", responses=shuffled)
    assert (reading["added_responses"], len(reading["changes"])) == (len(term), 3)
    again = shuffled.assign(event=np.nan)
    receipts = [client.append("parts", again, idempotency_key="monday") for _ in range(2)]
    assert [receipt["repeated"] for receipt in receipts] == [False, True]
    assert client.dataset("parts")["responses"] == 2 * len(term)


def test_what_is_past_the_servers_own_limits(client, responses):
    ids = [f"a student with a long id, number {number}" for number in range(10_001)]
    client.create_dataset("many")
    client.edit("many", exercises=client.exercises("school"))
    one_each = pd.DataFrame({"student": ids, "exercise": responses.exercise[0], "score": 1})
    assert client.append("many", one_each)["added"] == len(ids)
    assert client.diagnose("many", model="school", students=ids[:2000]).student.nunique() == 2000
    crowd = pd.DataFrame({"student": np.arange(63_000), "exercise": responses.exercise[0], "score": np.nan})
    assert client.diagnose_responses("school", crowd).student.nunique() == len(crowd)


def test_nan_is_missing(client):
    sent = {"students": [{"id": "a", "responses": [{"exercise": "e01", "score": np.float32(1), "time": np.nan}]}]}
    assert client.request("POST", "/v1/models/school/diagnose", json=sent, params={"as_of": pd.NaT})["students"]
    assert set(client.diagnose("school", students=pd.Series(["s001", np.nan])).student) == {"s001"}
    client.create_dataset("gaps")
    client.edit("gaps", exercises=pd.DataFrame({"exercise": ["x"], "concepts": [["c", np.nan]], "text": [np.nan]}))
    assert client.exercises("gaps").concepts.item() == ["c"]
    with pytest.raises(ValueError, match="reach them all"):
        client.issue_key("teacher", "read", groups=np.nan)


def test_versions(client, tmp_path):
    for seed in 1, 2:
        client.train("school", "factors", name="kept", seed=seed)
    assert client.impact("school", 2, model="kept")["to"] == 2
    assert (client.promote("kept", 2)["version"], client.roll_back("kept")["version"]) == (2, 1)
    assert not client.unpin("kept").get("pinned")
    assert client.pin("kept")["pinned"]
    file = client.download_version("kept", 2, tmp_path / "model")
    assert client.upload_version("copy", file)["digest"] == client.model("kept", 2)["digest"]
    client.delete_version("kept", 2)
    assert client.versions("kept").version.tolist() == [1]
    client.delete_model("copy")
    with pytest.raises(APIError, match="404"):
        client.download_version("copy", 1, file)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_the_other_questions(client, url, term, tmp_path):
    asked = {"model": "school"}
    diagnoses = client.diagnose("term", **asked)
    concept, exercises = diagnoses.concept[0], client.exercises("term").exercise
    needy = diagnoses[(diagnoses.concept == concept) & (diagnoses.verdict == "needs_work")]
    assert set(client.needs("term", concept, **asked).student) == set(needy.student)
    assert len(pd.read_csv(client.export_diagnoses("term", tmp_path / "all.csv", **asked))) == len(diagnoses)
    assert len(client.next_exercises("term", "s001", count=2, exercises=exercises, **asked)) == 2
    assert set(client.difficulties("term", **asked).exercise) == set(exercises)
    assert client.analyse_exercise("term", exercises[0], **asked)["id"] == exercises[0]
    assert "needs_work" in client.portrait("term", "s001", **asked)
    assert client.own_progress("school", "s001")["answers"] > 0  # It takes only the dataset's own model.
    assert client.plan("term", groups="7a", time_zone="Asia/Tokyo", **asked)["concepts"]
    assert client.export_report("term", tmp_path / "7a.xlsx", groups="7a", **asked).read_bytes().startswith(b"PK")
    assert "s001" in client.export_sheet("term", "s001", tmp_path / "s001.html", **asked).read_text()
    assert len(client.audit_questions("term", compare=["7a", "7b"])["exercises"]) == len(exercises)

    key = client.issue_key("teacher", "read", datasets="term", groups=["7a"])
    with Client(url, key["secret"]) as teacher:
        assert set(teacher.students("term").student) == set(client.students("term", groups="7a").student)
        client.revoke_key(key["id"])
        with pytest.raises(APIError, match="401"):
            teacher.me()


def test_an_id_is_never_a_step_in_the_path(client):
    client.create_dataset("paths")
    client.edit("paths", students=pd.DataFrame({"student": ["..", "a/b?c"]}))
    for student in "..", "a/b?c":
        assert client.student("paths", student)["id"] == student
    with pytest.raises(ValueError, match="blank"):
        client.erase_student("paths", np.nan)


def test_errors_name_the_cause(client, url, responses):
    with pytest.raises(APIError, match=r'responses\[0\].exercise: .*"nowhere".* \(HTTP 422\)'):
        client.diagnose_responses("school", responses.head(1).assign(exercise="nowhere"))
    with pytest.raises(ValueError, match="student is missing in row 0"):
        client.predict("school", responses.head(1).assign(student=None))
    with pytest.raises(ValueError, match="no table answers"):
        client.upload("school", answers=responses)
    with Client(url, "wrong") as stranger, pytest.raises(APIError, match="401"):
        stranger.models()
