"""The person's credentials stay out of what the kit saves, and the run's own key stays in the kit."""
import json
import re

from test_sandbox import inside

KEYS = {place: f"{place}-{number}Zq7Lw2Xv9Rt4Kp8Mn3" for number, place in enumerate(
    ["shell", "option", "flag", "joined", "query", "home", "bare", "share", "dotenv", "file", "login"])}


def test_no_key_reaches_the_results_or_a_trace(rig):
    rig.env["OPENAI_API_KEY"] = KEYS["shell"]
    template = rig.make_folder(rig.work / "template")
    (template / "settings.json").write_text(json.dumps({"apiKey": KEYS["home"]}))
    (template / ".api_key").write_text(KEYS["bare"] + "\n")
    rig.write("shared.toml", f'[openai]\nsecret = "{KEYS["share"]}"')
    rig.write(".env", f"GROQ_API_KEY={KEYS['dotenv']}")
    rig.write("s.yaml", f"files: {{rc: 'token: {KEYS['file']}'}}\nopening_dictation: false\nsteps: [start, speak: 50ms, stop]")
    rig.write("all", " ".join(KEYS.values()))  # with no name beside them, as an error message may have them
    rig.write("app", """#!/bin/sh
[ -e /tmp/pid ] || { echo $$ > /tmp/pid; exec arecord -q -B 2000000 -F 20000 /dev/null; }
kill $(cat /tmp/pid); rm /tmp/pid
for key in $(cat all); do echo "value $key 1" > $FIXTURE_SIGNPOSTS; done
curl -s "https://api.example.com/$MY_API_KEY/listen?api_key=$MY_API_KEY"
cat all; cut -c 9- all >&2; xdotool type --delay 0 "$(cat all)"; [ -e out/summary.json ] && kill -SEGV $$""")
    result = rig.finish(rig.start(
        f"-o out -s s.yaml --runs 1 --trials 1 --timeout 200 --json --keep-traces --expect any --home template --share shared.toml "
        f"--env MY_API_KEY={KEYS['option']} --bound -- ./app --api-key {KEYS['flag']} --token={KEYS['joined']} "
        f"https://me:{KEYS['login']}@example.com/v1?key={KEYS['query']}"), "out")
    traces = sorted(result.folder.glob("traces/*"))
    typed = "".join(event["args"]["text"] for trace in traces for event in json.loads(trace.read_text())["traceEvents"]
                    if event["name"] == "typed" and "args" in event)
    saved = [file.read_text() for file in result.folder.rglob("*") if file.is_file()]
    assert len(traces) == 2
    assert re.findall("(?i).{0,40}Zq7Lw2.{0,40}", "\n".join([*saved, typed, result.stdout, result.stderr])) == []
    assert typed == 2 * " ".join(["[hidden]"] * len(KEYS))
    assert "| [hidden] [hidden]" in result.runs[0]["excluded"]["message"]
    assert result.summary["apps"][0]["command"][1:4] == ["--api-key", "[hidden]", "--token=[hidden]"]


def test_the_tls_key_is_in_no_file_and_no_two_runs_share_one(rig):
    said = inside(rig, """
        curl -sS https://api.openai.com/v1/models
        grep -rlD skip --exclude-dir='fixture-*' "PRIVATE KEY" /run /tmp /var/tmp /dev/shm
        cat /proc/1/maps; head -c 1 /proc/1/mem; cksum < $NODE_EXTRA_CA_CERTS >> authorities; echo end""")
    _, *complaints, end = said.replace("cat:", "\ncat:").split("\n")[:-1]
    assert "whisper-1" in said and end == "end"
    assert ["Permission denied" in line for line in complaints if line] == [True, True]
    authorities = (rig.work / "authorities").read_text().splitlines()
    assert len(set(authorities)) == len(authorities) >= 2
    assert not any("PRIVATE KEY" in file.read_text() for file in rig.work.rglob("*") if file.is_file() and file.name != "probe")
