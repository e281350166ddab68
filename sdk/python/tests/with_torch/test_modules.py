import re
from pathlib import Path

KINDS = Path(__file__).parents[1] / "plugins" / "torch_kinds.py"


def test_the_check_passes_a_rich_module_and_explains_the_usual_mistakes(cogdiag):
    output = cogdiag("plugin", "check", KINDS, fails=True)
    first = dict(reversed(re.findall(r"^FAIL +([\w-]+): (.*)", output, re.MULTILINE)))
    assert "ok    rich: restart" in output
    for model, said in {
        "batch-norm": "shapes: .*use LayerNorm in place of BatchNorm",
        "detached": "gradients: the student vectors: .*detach nothing",
        "centred": "independence: .*no statistics of the batch",
        "sized": r"capabilities: with a new concept: .*torch_kinds.py:\d+ in forward.*do not declare new concepts",
        "unsummed": "shapes: .*give one logit a pair",
    }.items():
        assert re.match(said, first.pop(model))
    assert not first


def test_a_new_project_conforms(cogdiag, new_project):
    assert "ok    our-model: restart" in cogdiag("plugin", "check", new_project("interaction"))
