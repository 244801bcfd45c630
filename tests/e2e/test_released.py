"""What the first release stored still opens whole."""
import json
import shutil

from rig import SOURCE

STORED = SOURCE / "tests/e2e/released"


def assert_holds(new, old, place=""):
    """Fields may have been added, and nothing else."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value, f"{place}.{key}")
    elif isinstance(old, list):
        for index, (one, other) in enumerate(zip(new, old, strict=True)):
            assert_holds(one, other, f"{place}[{index}]")
    else:
        assert new == old or abs(new - old) < 1e-6, place


def test_its_results_give_the_same_figures(rig):
    shutil.copy(STORED / "summary.json", rig.make_folder(rig.work / "old"))
    result = rig.finish(rig.start("report old -o new"), "new")
    assert result.status == 0, result.stderr
    assert_holds(result.summary, json.loads((STORED / "summary.json").read_text()))


def test_its_scenario_gives_the_same_voice(rig):
    shutil.copy(STORED / "scenario.yaml", rig.work)
    stored = json.loads((STORED / "summary.json").read_text())["runs"][-1]["trials"][0]
    rendered = rig.finish(rig.start("voice render scenario.yaml --json -o heard.wav"))
    assert json.loads(rendered.stdout)["audio_hash"] == stored["audio_hash"]
