import json

import numpy as np
import pytest

from cogdiag.plugin import _wire
from cogdiag.plugin import plugin_pb2 as pb


@pytest.fixture
def example(root, install):
    return lambda name: install(root / "examples" / "python" / f"{name}.py")


def outcomes(cogdiag, school, plugin_dir, *flags):
    printed = cogdiag("evaluate", school, "--plugin-dir", plugin_dir, "--seeds", 1, "--format", "json", *flags)
    scenarios = json.loads(printed)["scenarios"]
    return {(each["scenario"], outcome["name"]): outcome for each in scenarios for outcome in each["outcomes"]}


def auc(outcome):
    return outcome["figures"]["auc"]["mean"]


@pytest.mark.parametrize("name", ["kscd", "simplecd"])
def test_an_interaction_conforms(cogdiag, example, name):
    assert "restart" in cogdiag("plugin", "check", example(name))


def test_kscd_learns_by_itself(cogdiag, example, school):
    alone = "kscd:network_share=1,blend=0,offsets=false"
    found = outcomes(cogdiag, school, example("kscd").parent, "--model", alone, "--scenario", "student")
    assert auc(found["student", alone]) > 0.65


def test_simplecd_in_torch_has_the_go_plugins_loss_and_gradients(root, example, connect):
    random, concepts, exercises, students, pairs, width = np.random.default_rng(0), 9, 40, 70, 9000, 32
    tags = [np.sort(random.choice(concepts, random.integers(1, 5), replace=False)) for _ in range(exercises)]
    lists = pb.Lists(
        start=np.int32([0, *np.cumsum([len(row) for row in tags])]).tobytes(), index=np.int32(np.hstack(tags)).tobytes()
    )
    bank = pb.Bank(concepts=map(str, range(concepts)), tags=lists)
    shared = {"options": {"mlp": "32,16", "mlp_dropout": "0"}, "bank": bank}
    step = pb.StepRequest(
        pairs=pb.Pairs(
            student=np.int32(random.integers(students, size=pairs)).tobytes(),
            exercise=np.int32(np.sort(random.integers(exercises, size=pairs))).tobytes(),
        ),
        tag_weight=0.2,
        **{name: _wire.encode_floats(random.random(pairs)) for name in ("scores", "shifts", "weights")},
        **shared,
    )
    for name, rows in {"students": students, "exercises": exercises, "concepts": concepts}.items():
        _wire.put_matrix(getattr(step.vectors, name), name, random.normal(size=(rows, width)))

    def run(program, model, turn):
        """turn takes a matrix between Go's layout and the plugin's."""
        with connect(program) as (_, channel):

            def call(method, request, reply):
                send = channel.unary_unary(f"/cogdiag.plugin.Interaction/{method}")
                return reply.FromString(send(request.SerializeToString()))

            params = call("Init", pb.InitRequest(model=model, width=width, **shared), pb.Params).params
            values = np.random.default_rng(1)
            for param in params:
                shape = turn(param.name, _wire.matrix(param.value)).shape
                _wire.put_matrix(param.value, param.name, turn(param.name, values.normal(0, 0.3, shape)))
            request = pb.StepRequest(model=model, params=params)
            request.MergeFrom(step)
            reply = call("Step", request, pb.StepReply)
        gradients = [turn(param.name, _wire.matrix(each)) for param, each in zip(params, reply.params, strict=True)]
        vectors = vars(_wire.vectors(reply.vectors)).values()
        return [np.array(reply.loss), *gradients, *vectors, _wire.floats(reply.shifts)]

    in_go = run(root / "bin" / "cogdiag-plugin-simplecd", "simplecd", lambda _, matrix: matrix)
    in_torch = run(example("simplecd"), "torch-simplecd", lambda name, matrix: matrix.T if "weight" in name else matrix)
    errors = [np.abs(ours - theirs).max() / np.abs(theirs).max() for ours, theirs in zip(in_torch, in_go, strict=True)]
    print("largest error, relative to each array's largest value:", max(errors))
    assert max(errors) < 1e-4


def test_educdm_conforms_learns_and_refuses_new_students(cogdiag, example, school, tmp_path):
    plugin = example("educdm_ncdm")
    assert "restart" in cogdiag("plugin", "check", plugin, "--set", "epochs=1")
    found = outcomes(cogdiag, school, tmp_path, "--model", "educdm-ncdm", "--scenario", "standard,student")
    assert auc(found["standard", "educdm-ncdm"]) > 0.6
    assert "students" in found["student", "educdm-ncdm"]["absent"]


def test_dkt_conforms_and_follows_students_who_learn(cogdiag, example, tmp_path):
    assert "reading ahead" in cogdiag("plugin", "check", example("dkt"), "--set", "epochs=1", "--set", "width=8")
    term = tmp_path / "term"
    cogdiag("simulate", term, "--learning", "--students", 300, "--exercises", 24, "--concepts", 4, "--answers", 30)
    model = "dkt:width=16,learning_rate=0.03"
    found = outcomes(cogdiag, term, tmp_path, "--model", model, "--scenario", "next")
    assert auc(found["next", model]) > auc(found["next", "exercise mean"]) + 5


@pytest.mark.parametrize("name", ["idcd", "icdm"])
def test_a_rival_conforms_and_learns_from_a_new_students_answers(cogdiag, example, school, tmp_path, name):
    assert "restart" in cogdiag("plugin", "check", example(name), "--set", "epochs=1")
    found = outcomes(cogdiag, school, tmp_path, "--model", name, "--scenario", "student")
    assert auc(found["student", name]) > auc(found["student", "exercise mean"]) + 3


def test_sentences_conforms_and_gives_a_model_its_text(cogdiag, example, school, tmp_path):
    from huggingface_hub import snapshot_download

    patterns = ["*.json", "*.txt", "model.safetensors"]
    folder = snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=patterns)
    assert "restart" in cogdiag("plugin", "check", example("sentences"), "--set", f"model={folder}")
    profile = f'[profiles.local]\nplugin = "sentences"\nmodel = "{folder}"\n'
    (tmp_path / "config.toml").write_text('cache = "cache"\n' + profile)
    flags = ["--config", tmp_path / "config.toml", "--plugin-dir", tmp_path]
    assert "vectors of width 384" in cogdiag("embed", school, "--profile", "local", *flags)
