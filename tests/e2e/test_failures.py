"""A failure names its stage and exits 1. The first five once gave a home-made rig wrong numbers."""
import pytest

PUPPET = "--timeout 5 --hotkey F9 -- puppet.py"


def assert_no_figures(result):
    assert result.summary["apps"][0]["metrics"] == {}
    assert all(run["metrics"] == {} for run in result.summary["runs"] if run["excluded"])
    assert not any(" ms" in line and "floor" not in line for line in result.stdout.splitlines())


def test_its_own_hotkey_is_not_typing_after_a_crash(rig):
    result, message = rig.fail("--hotkey a --expect any -- puppet.py key=a crash_on_press=2", "crashed")
    assert "SIGSEGV" in message and "in trial 1" in message and "my last words" in message
    assert_no_figures(result)


def test_its_own_hotkey_is_not_typing_when_nobody_grabs_it(rig):
    rig.write("hear", "#!/bin/sh\narecord -q /dev/null &\nexec xinput test-xi2 --root")
    rig.fail("--timeout 5 --hotkey a --expect any -- ./hear", "typed_nothing")


def test_a_late_answer_is_not_credited_to_the_next_trial(rig):
    result, message = rig.fail(f"--trials 3 {PUPPET} late=2 late_by=20", "typed_nothing")
    assert "in trial 1" in message
    assert_no_figures(result)


def test_a_repeated_answer_is_not_credited_to_the_next_trial(rig):
    result, _ = rig.fail(f"--trials 2 --say same {PUPPET} repeat_late=3", "late_text")
    assert_no_figures(result)


def test_a_trial_without_typing_is_not_dropped(rig):
    tally = rig.work / "runs-so-far"
    result, message = rig.fail(f"--runs 2 --trials 2 {PUPPET} mute=3 only_in_run=4", "typed_nothing",
                               before=lambda: tally.unlink(missing_ok=True))
    assert "in trial 2" in message
    assert [bool(run["excluded"]) for run in result.runs] == [False, True]
    assert result.runs[1]["trials"][1]["typed"] == ""
    assert result.summary["apps"][0]["metrics"]["keyup_to_typed_ms"]["n"] == 2
    for name in ("summary.md", "runs.csv", "report.html"):
        assert "typed_nothing" in (result.folder / name).read_text()


def test_a_typed_error_message_is_no_success(rig):
    result, message = rig.fail(f"--say 'Good day' {PUPPET} apologise=2", "wrong_text")
    assert '"Good day"' in message and '"Sorry, no connection"' in message
    assert_no_figures(result)


def test_the_app_of_another_launcher_is_not_measured(rig):
    other = rig.start("--runs 1000 --show-output --hotkey F9 --say same -- puppet.py")
    try:
        assert "listening now" in other.stderr.readline()
        rig.fail("--timeout 3 --hotkey F9 --say same -- sleep 1000", "never_listened")
        rig.fail(f"--say same {PUPPET} mute=1", "typed_nothing")
        assert other.poll() is None
    finally:
        other.terminate()
    assert "Failed" not in rig.finish(other).stderr


@pytest.mark.parametrize("line, code, words", [
    ("--timeout 4 --hotkey F8 -- dictate", "never_listened", "Try --hotkey F9"),
    ("-- pynput_app.py", "hotkey_unknown", "--hotkey"),
    (f"{PUPPET} deaf=2", "never_opened_microphone", "never opened the microphone in trial 1"),
    ("--bound -- sh -c 'echo no token >&2; exit 4'", "never_opened_microphone", "status 4"),
    (f"{PUPPET} host=api.example.com path=/v9/listen?key=hush", "unknown_request", "POST http://api.example.com/v9/listen ("),
    (f"{PUPPET} host=localhost:8178", "exited", "add --port 8178"),
    (f"{PUPPET} babble=1", "wrong_text", "blah blah"),
    ("--timeout 4 --hotkey F9 -- dictate --toggle", "typed_nothing", "--mode toggle"),
    ("--bound --env CURL_CA_BUNDLE=/usr/share/ca-certificates/mozilla/ISRG_Root_X1.crt -- toggle.sh",
     "certificate_refused", "api.openai.com"),
    ("--hotkey F9 -- true", "exited", "--bound"),
    ("--hotkey F9 -- sh -c 'echo broken >&2; exit 7'", "exited", "status 7"),
    ("--hotkey F9 -- sh -c 'killall Xvfb; sleep 1000'", "kit_failed", "Xvfb ended"),
    ("--hotkey F9 --timeout 2 -- sh -c 'trap \"\" TERM; yes'", "never_listened", "| y"),
    ("--hotkey F9 -- sh -c 'head -c 9999 /dev/urandom 1<>$FIXTURE_LINK/log; echo event ready >$FIXTURE_SIGNPOSTS; sleep 99'",
     "log_damaged", "event log"),
])
def test_a_failure_names_its_stage(rig, line, code, words):
    result, message = rig.fail(line, code)
    assert words in message
    assert_no_figures(result)
