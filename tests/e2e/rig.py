"""Runs fixture-run as a person would: never as root, in a folder and a home of the test's own."""
import itertools
import json
import os
import pwd
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = SOURCE / "build-test"
PATIENCE = 240
TRIES = 30
MACHINE_FAULTS = {"kit_late", "microphone_overrun", "recording_incomplete"}
NOBODY = pwd.getpwnam("nobody")
AS_USER = dict(user=NOBODY.pw_uid, group=NOBODY.pw_gid, extra_groups=[]) if os.geteuid() == 0 else {}


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    folder: Path

    def summary_of(self, suite=""):
        return json.loads((self.folder / suite / "summary.json").read_text())

    @property
    def summary(self):
        return self.summary_of()

    @property
    def runs(self):
        return [run for run in self.summary["runs"] if not run["warmup"]]

    @property
    def trials(self):
        return [trial for run in self.runs for trial in run["trials"]]

    @property
    def faults(self):
        files = self.folder.glob("**/summary.json")
        return [run["excluded"] for file in files for run in json.loads(file.read_text())["runs"] if run["excluded"]]

    def was_disturbed(self, warm_ups_matter):
        """The machine cost it a run, or a counted run some of its figures."""
        runs = [run for file in self.folder.glob("**/summary.json") for run in json.loads(file.read_text())["runs"]]
        warnings = [text for run in runs if not run["warmup"] for text in run.get("warnings", [])]
        faults = [run["excluded"] for run in runs if run["excluded"] and (warm_ups_matter or not run["warmup"])]
        return (any(fault["code"] in MACHINE_FAULTS for fault in faults)
                or any(text.startswith("The machine") for text in warnings))

    def median(self, metric, app=0):
        return self.summary["apps"][app]["metrics"][metric]["median"]


class Rig:
    def __init__(self, stage, folder):
        self.stage = stage
        self.work = self.make_folder(folder / "work é")
        self.home = self.make_folder(folder / "home")
        self.outs = (f"out{number}" for number in itertools.count())
        self.env = {
            "PATH": f"{stage}/bin:/usr/bin:/bin",
            "LD_LIBRARY_PATH": f"{stage}/lib",
            "HOME": str(self.home),
            "G_SLICE": "always-malloc",
            "G_DEBUG": "fatal-criticals",
        }

    @staticmethod
    def make_folder(path):
        path.mkdir(parents=True)
        path.chmod(0o777)
        return path

    def write(self, name, text):
        path = self.work / name
        path.write_text(text)
        path.chmod(0o755)
        return path

    def start(self, line, launcher="fixture-run", **more):
        words = shlex.split(line) if isinstance(line, str) else line
        streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        settings = dict(cwd=self.work, env=self.env, text=True, errors="replace", **streams, **AS_USER)
        return subprocess.Popen([launcher, *words], **(settings | more))

    def finish(self, process, out=""):
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
        assert "Sanitizer" not in stderr and "runtime error" not in stderr, stderr
        return Result(process.returncode, stdout, stderr, self.work / out)

    def run(self, line, **more):
        """One run of one trial unless the line says otherwise, with results in a new folder."""
        words = shlex.split(line)
        command = [words.pop(0)] if words[0] in ("compare", "profile") else []
        out = next(self.outs)
        defaults = ["-o", out, "--runs", "1", "--trials", "1", "--timeout", "60"]
        return self.finish(self.start(command + defaults + words, **more), out)

    def calmly(self, line, before=lambda: None, warm_ups_matter=True, **more):
        """A busy machine may rightly spoil a run, which is then no verdict on the kit."""
        for _ in range(TRIES):
            before()
            result = self.run(line, **more)
            if not result.was_disturbed(warm_ups_matter):
                break
        return result

    def measure(self, line, **more):
        result = self.calmly(line, **{"warm_ups_matter": False, **more})
        assert result.status == 0, result.stderr
        return result

    def fail(self, line, code, **more):
        """Returns the result and the message of the one kind of failure that it must have."""
        result = self.calmly(line, **more)
        assert result.status == 1, result.stderr
        assert {fault["code"] for fault in result.faults} == {code}, result.stderr
        message = result.faults[0]["message"]
        assert message.splitlines()[0] in result.stderr
        return result, message
