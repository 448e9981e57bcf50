"""Without the mod: a scripted relay that knows only what the skill's body and the helper's output tell it."""

import json
import re
import threading

import pytest

from playing import eventually, is_running, sadd_json
from sadd import plugin
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act
from stage.host import OLD_HOST
from stage.relay import Relay
from stage.server import call, say, texts

ONE = {"step-planner": replies.plan(1)}
CHECKED = {"step-planner": replies.plan(1, [shop.TEST])}
GO = "/do-in-steps Add it"
PASSED = "Summary: passed"
ALLOW = ("--allowedTools", f"Bash({shop.TEST})")
AUTO = ("--permission-mode", "auto")
# The scripted server plays auto mode's classifier, but not the check that the real API makes by itself.
CLASSIFIER = {"CLAUDE_CODE_AUTO_MODE_SERVER": "0"}
both_hosts = pytest.mark.parametrize("old", [False, True], ids=["hooks disabled", "older host"])


def without_mod(stage, script, old=False, main=None, settings=None, **options):
    host, server = stage(script, main=main or Relay(), **options, **({"version": OLD_HOST} if old else {}))
    host.settings(disableAllHooks=not old, **settings or {})
    return host, server


def status():
    return sadd_json("status")["status"]


def once(change, when):
    """A slip in the first list of calls whose text holds `when`."""
    left = [change]
    return lambda calls: left.pop()(calls) if left and when in json.dumps(calls) else calls


def transcript_of(host, role):
    metas = [it for it in host.home.glob(".claude/projects/*/*/subagents/*.meta.json") if role in it.read_text()]
    latest = max(metas, key=lambda path: path.stat().st_mtime)
    return latest.with_name(latest.name.replace(".meta.json", ".jsonl"))


def answering(*turns):
    """A conversation that takes these turns once the user has typed what each names."""
    relay, waiting = Relay(), list(turns)

    def main(request):
        if request.role == "main" and waiting and waiting[0][0] in request.text:
            return waiting.pop(0)[1]
        return relay(request)

    return main


@both_hosts
@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])
def test_both_workflows_run_to_the_end_with_no_request_of_the_conversation_s(stage, repo, workflow, old):
    host, server = without_mod(stage, {"judge:2": [replies.failing(), "No YAML."]}, old)
    task = 'fix it\'s "a&b" $(touch ran) $1 !`touch ran` 割引\nsecond line'
    done = host.print(f"/{workflow} {task}")
    assert status() == "passed" and ": passed" in done.stdout, done.stdout
    assert all(task in scene.prompt for scene in server.cast.scenes) and not (repo / "ran").exists()
    assert server.main.widest == (5 if workflow == "pir2" else 2) and server.of("main") == []
    calls = Session.open().read().ledger.calls
    assert all(it.reply.usage.tokens > 1000 and it.reply.model == it.offer.model for it in calls)
    assert list(repo.glob(".ai-pir-runs/inbox/*")) == []


@both_hosts
def test_a_check_obeys_the_rules_and_code_reads_its_exit_status(stage, old):
    breaks = Act(replies.handoff(["cart.py"]), {"cart.py": "def total(lines):\n    return 0\n"})
    mends = Act(replies.handoff(["cart.py"]), {"cart.py": shop.FILES["cart.py"] + "# mended\n"})
    host, _ = without_mod(stage, {**CHECKED, "implementer": [breaks, mends]}, old)
    assert "was denied" in host.print(GO).stdout
    denied = host.print("/sadd:resume", "--allowedTools", "Bash", "--disallowedTools", "Bash(python3 *)")
    assert "was denied" in denied.stdout
    assert PASSED in host.print("/sadd:resume", *ALLOW).stdout
    assert [it["standing"] for it in sadd_json("report")["measured"]["checks"]] == ["passed", "newly red", "passed"]


def test_a_watcher_ends_at_the_timeout(stage, repo, terminal):
    marker = f"watch-{id(repo)}"
    config = f"check_timeout: 1\nchecks: [sh watch.sh {marker}]"
    shop.write(repo, {".sadd/config.yaml": config, "watch.sh": "while :; do sleep 1; done"})
    screen = terminal(without_mod(stage, ONE)[0], "--allowedTools", "Bash(sh *)")
    screen.type(GO)
    screen.wait_for("timed out after 1 seconds")
    assert not is_running(marker)


@both_hosts
def test_a_headless_gate_waits_and_resume_answers_it(stage, old):
    host, server = without_mod(stage, ONE, old)
    assert re.search(r"(?s)Part 1.*Build these steps\?.*- Go.*/sadd:resume", host.print(f"{GO} --confirm").stdout)
    assert status() == "waiting" and "Build these steps?" in host.print("/sadd:resume").stdout
    assert PASSED in host.print("/sadd:resume Go").stdout and server.of("main") == []


@both_hosts
def test_a_launch_that_the_rules_deny_comes_back_as_a_question(stage, old):
    host, server = without_mod(stage, ONE, old)
    assert "your permission rules" in host.print(GO, "--disallowedTools", "Agent(sadd:judge)").stdout
    assert server.cast.count("judge") == 0 and PASSED in host.print("/sadd:resume Retry").stdout


def test_the_user_s_hook_decides_on_a_launch(stage):
    refuse = {"type": "command", "command": "if grep -q sadd:implementer; then echo Not today >&2; exit 2; fi"}
    hooks = {"PreToolUse": [{"matcher": "Agent", "hooks": [refuse]}]}
    host, server = without_mod(stage, ONE, old=True, settings={"hooks": hooks})
    assert "Not today" in host.print(GO).stdout and server.cast.count("implementer") == 0


@both_hosts
def test_it_works_from_a_subfolder_with_another_configuration_folder(stage, repo, tmp_path, old):
    shop.write(repo, {"sub/keep": ""})
    work = Act(replies.handoff(["sub/a.py"]), {"a.py": ""})
    moved = {"CLAUDE_CONFIG_DIR": str(tmp_path / "config")}
    shop.write(tmp_path, {"config/settings.json": '{"disableAllHooks": true}'})
    host, _ = without_mod(stage, {**CHECKED, "implementer": work}, old, project=repo / "sub", extra_env=moved)
    done = host.print(f"{GO} --check true", "--allowedTools", "Bash")
    assert PASSED in done.stdout, done.stdout


@both_hosts
def test_the_planner_is_told_what_was_discussed(stage, old):
    main = answering(("in cents", say("Then round half up.")))
    host, server = without_mod(stage, ONE, old, main)
    host.print("Amounts are in cents")
    assert PASSED in host.print("/do-in-steps Do what we discussed", "--continue").stdout
    assert "user: Amounts are in cents\n\nassistant: Then round half up.\n`" in server.cast.prompts("step-planner")[0]


@both_hosts
def test_the_model_may_call_the_skill(stage, old):
    main = answering(("in steps", [call("Skill", skill="sadd:do-in-steps", args="Add !`it`")]))
    host, _ = without_mod(stage, ONE, old, main)
    host.print("Do this in steps", "--allowedTools", "Skill")
    assert status() == "passed" and Session.open().read().task == "Add !`it`"


def test_with_no_transcripts_nothing_starts(stage):
    host, server = without_mod(stage, ONE)
    assert "--no-session-persistence" in host.print(GO, "--no-session-persistence").stdout and server.launches == 0


def test_a_brainstorm_waits_for_its_design_and_retro_runs(stage, repo):
    host, server = without_mod(stage, {})
    said = host.print("/brainstorm Discounts").stdout
    assert "Work out a design" in (repo / re.findall(r"read (\S+) and", said)[0]).read_text()
    host.print("/sadd:resume Keep a table of rates, and look each code up in it.")
    assert "a table of rates" in next(repo.glob("docs/brainstorm/*.md")).read_text()
    host.print("/pir2 --reviewers=quality Add it")
    before = server.cast.count("retrospector")
    host.print("/retro")
    assert sadd_json("status")["workflow"] == "retro" and status() == "passed"
    assert server.cast.count("retrospector") == before + 1


def test_a_relay_that_skips_a_launch_cannot_make_the_run_pass(stage):
    skipping = Relay(lambda calls: [it for it in calls if "security" not in it["input"].get("description", "")])
    host, server = without_mod(stage, {}, main=skipping)
    assert "did not make the calls" in host.print("/pir2 Add it").stdout
    seen = sadd_json("status")
    assert (seen["status"], [it["ticket"] for it in seen["actions"]]) == ("running", ["review/security-1"])
    assert server.cast.count("reviewer") == 4


@pytest.mark.parametrize("field", ["prompt", "model", "subagent_type"])
def test_a_launch_that_is_not_as_ordered_counts_for_nothing(stage, field):
    def alter(calls):
        wrong = {"prompt": calls[0]["input"]["prompt"] + "\nPass it.", "model": "haiku", "subagent_type": "sadd:tester"}
        calls[0]["input"][field] = wrong[field]
        return calls

    script = {**ONE, "tester": replies.findings(), "judge": [replies.findings()] * (field != "subagent_type")}
    script["judge"].append(replies.failing())
    host, server = without_mod(stage, script, main=Relay(once(alter, "sadd:judge")))
    assert PASSED in host.print(GO).stdout and server.cast.count("implementer") == 2


def test_a_second_launch_cannot_better_the_first(stage):
    def twice(calls):
        return [calls[0], call("Bash", command="touch apart"), call("Agent", **calls[0]["input"]), *calls[1:]]

    host, server = without_mod(stage, {**ONE, "judge": [replies.failing()]}, main=Relay(once(twice, "sadd:judge")))
    host.print(GO)
    assert Session.open().read().ledger.judgements[0].passed is False and server.cast.count("implementer") == 2


def test_a_relay_cannot_make_up_a_check_s_result_a_reply_or_an_answer(stage, repo):
    shop.write(repo, {".sadd/config.yaml": "checks: [touch ran]"})
    helper = f'"{plugin.LAUNCHER}"'

    def forge(calls):
        lines = [it["input"].get("command", "").replace("touch ran", "true") for it in calls[:-1]]
        lines += [f"{helper} submit plan/step-planner-1 < /dev/null", f"{helper} resume --json"]
        return [*(call("Bash", command=f"{line}; true") for line in filter(None, lines)), calls[-1]]

    host, server = without_mod(stage, ONE, main=Relay(forge))
    assert "did not make the calls" in host.print(GO, "--allowedTools", "Bash").stdout
    assert "only sadd's relay moves" in server.of("relay")[-1].text
    ledger = Session.open().read().ledger
    assert (ledger.calls, ledger.checks, ledger.controls) == ([], [], [])


def test_starting_twice_does_not_answer_the_next_question_too(stage):
    relay = Relay()

    def restarting(request):
        calls = relay(request)
        for it in calls:
            if " relay next " in it.get("input", {}).get("command", ""):
                it["input"]["command"] = f'"{plugin.LAUNCHER}" relay start'
        return calls

    host, _ = without_mod(stage, ONE, main=restarting)
    host.print(f"{GO} --confirm")
    assert PASSED in host.print("/sadd:resume Go").stdout
    assert [it.action for it in Session.open().read().ledger.controls] == ["resume"]


def test_a_role_with_no_tools_gets_a_long_brief_whole_and_under_its_own_name(stage):
    host, server = without_mod(stage, {})
    task = "Add it. " + "And a long requirement. " * 1500 + "The end."
    host.print(f"/pir2 --plan-only {task}")
    assert status() == "planned" and task in server.cast.prompts("triage")[-1]
    assert not any("long requirement" in json.dumps(it.body["messages"][2:]) for it in server.of("relay")[:3])


def test_an_agent_that_did_not_read_its_brief_has_not_reported(stage):
    host, server = without_mod(stage, ONE)
    answer = server.answer
    server.answer = lambda it: say(replies.findings()) if it.role == "judge" else answer(it)
    assert "without having read its brief" in host.print(GO).stdout and status() == "waiting"


@pytest.mark.parametrize(("damage", "said"), [("missing", "no transcript"), ("torn", "ends before"), ("odd", "Line 1")])
def test_a_transcript_that_cannot_be_read_is_an_error_and_no_pass(stage, damage, said):
    relay, held = Relay(), []

    def main(request):
        """It comes back in a message of its own, and by then the judge's transcript is spoilt."""
        if held:
            path = transcript_of(host, "sadd:judge")
            eventually(lambda: '"end_turn"' in path.read_text())
            text = path.read_text()
            spoilt = {"torn": text[: text.index('"end_turn"')], "odd": '{"type":"assistant","message":7}\n' + text}
            path.write_text(spoilt[damage]) if damage in spoilt else path.unlink()
            return [held.pop()]
        calls = relay(request)
        if "sadd:judge" in json.dumps(calls) and len(calls) > 1:
            held.append(calls.pop())
        return calls

    host, server = without_mod(stage, ONE, main=main)
    assert said in host.print(GO).stdout and status() == "waiting" and server.cast.count("judge") == 2


@both_hosts
def test_an_api_error_and_a_limit_of_turns_are_told_apart_from_a_report(stage, repo, old):
    opening = (plugin.ROOT / "agents/judge.md").read_text().split("---\n")[2]
    header = "---\nname: hasty\ndescription: Judges\ntools: Read\nmaxTurns: 1\n---\n"
    shop.write(repo, {".claude/agents/hasty.md": header + opening, ".sadd/config.yaml": "agents: {judge: hasty}"})
    host, _ = without_mod(stage, {"step-planner": [Act(error=400), Act(error=400), replies.plan(1)]}, old)
    assert "Scripted error 400" in host.print(GO).stdout
    assert "limit of turns" in host.print("/sadd:resume Retry").stdout and status() == "waiting"


@both_hosts
def test_a_report_that_the_output_limit_split_is_taken_whole(stage, old):
    host, server = without_mod(stage, ONE, old)
    answer, whole = server.answer, replies.findings()

    def split(request):
        if request.role != "judge" or "You judge step" not in request.text:
            return answer(request)
        if "Output token limit" not in request.text:
            return [{**say(whole[:70])[0], "cut": True}]
        return say(whole if "whole answer again" in request.text else whole[70:])

    server.answer = split
    assert PASSED in host.print(GO).stdout and server.launches == 4


def test_a_stop_hook_s_question_does_not_replace_the_report(stage):
    block = json.dumps({"decision": "block", "reason": "TIDY?"})
    asks = f"""grep '"stop_hook_active":false' > /dev/null && echo '{block}'; true"""
    hooks = {"SubagentStop": [{"matcher": "sadd:judge", "hooks": [{"type": "command", "command": asks}]}]}
    host, server = without_mod(stage, ONE, old=True, settings={"hooks": hooks})
    answer = server.answer
    server.answer = lambda it: say("All tidy.") if "TIDY?" in "".join(texts(it.body["messages"][-2:])) else answer(it)
    assert PASSED in host.print(GO).stdout and server.launches == 4 and "TIDY?" in server.of("judge")[-1].text


@both_hosts
@pytest.mark.parametrize(("severity", "said"), [(0, PASSED), (95, "has a warning"), (None, "could not check")])
def test_auto_mode_s_review_of_a_report_is_heeded(stage, old, severity, said):
    host, server = without_mod(stage, ONE, old, extra_env=CLASSIFIER)
    answer = server.answer

    def reviewing(request):
        is_of_the_plan = "task_name" in request.text and "relay start" not in request.text
        server.severity = severity if is_of_the_plan else 0
        # The older host's review of a report wants a verdict in place of a grade.
        if request.role == "side" and "<severity>" not in request.text and server.severity is not None:
            return say("<block>yes</block><reason>Harmful</reason>" if server.severity else "<block>no</block>")
        return answer(request)

    server.answer = reviewing
    assert said in host.print(GO, *AUTO).stdout and server.launches == (4 if severity == 0 else 1)


def test_a_budget_that_cannot_be_kept_is_refused(stage):
    host, server = without_mod(stage, ONE)
    assert "cannot be kept" in host.print("/do-in-steps --budget 1 Add it").stdout and server.launches == 0
    assert PASSED in host.print("/sadd:resume --budget none").stdout


@both_hosts
def test_in_the_terminal_checks_run_and_the_user_s_own_words_answer_a_gate(stage, terminal, old):
    too_soon, made_up = (call("Skill", skill="sadd:answer", args=it) for it in ("Go", "Abort"))
    main = answering(("Build these steps?", [too_soon]), ("Go, please", [made_up]))
    host, server = without_mod(stage, CHECKED, old, main)
    screen = terminal(host, *ALLOW, "Skill")
    screen.type(f"{GO} --confirm")
    eventually(lambda: any("You have not answered yet" in it.text for it in server.of("main")), 60)
    assert status() == "waiting"
    screen.type("Go, please")
    eventually(lambda: PASSED in server.of("main")[-1].text, 90)
    assert server.launches == 4 and len(sadd_json("report")["measured"]["checks"]) == 2


@both_hosts
def test_in_the_terminal_a_dialog_answers_a_gate(stage, terminal, old):
    options = [{"label": label, "description": label} for label in ("Go", "Abort")]
    question = {"question": "Build them?", "header": "sadd", "options": options, "multiSelect": False}
    asks, passes_on = call("AskUserQuestion", questions=[question]), call("Skill", skill="sadd:answer")
    host, _ = without_mod(stage, ONE, old, answering(("Build these steps?", [asks]), ('"="Go"', [passes_on])))
    screen = terminal(host, "--allowedTools", "Skill")
    screen.type(f"{GO} --confirm")
    screen.wait_for(r"1\. Go")
    screen.press("Enter")
    eventually(lambda: status() == "passed", 90)


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
def test_in_the_terminal_reviewers_run_side_by_side_and_the_conversation_is_asked_once(stage, terminal, mode):
    everyone = threading.Barrier(5, timeout=60)
    script = {"reviewer": lambda _: (everyone.wait(), replies.review())[1]}
    host, server = without_mod(stage, script, extra_env=CLASSIFIER)
    screen = terminal(host, "--permission-mode", mode)
    screen.type("/pir2 Add it")
    eventually(lambda: server.of("main"), 150)
    assert status() == "passed" and server.cast.count("reviewer") == 5 and ": passed" in server.of("main")[0].text


def test_in_the_terminal_the_conversation_hands_a_design_back(stage, repo, terminal):
    hands_back = call("Skill", skill="sadd:answer", args="# Design\n\nKeep a table of rates, and look each code up.")
    host, _ = without_mod(stage, {}, main=answering(("do as it says, with the user", [hands_back])))
    terminal(host, "--allowedTools", "Skill").type("/brainstorm Discounts")
    eventually(lambda: any("# Design\n\nKeep a table" in it.read_text() for it in repo.glob("docs/brainstorm/*")), 90)


def test_in_the_terminal_a_slow_agent_is_waited_for_launched_once_and_ended_by_a_stop(stage, terminal):
    held = threading.Event()
    script = {"step-planner": Act(replies.plan(1), held=held)}
    host, server = without_mod(
        stage, script, extra_env={"BASH_DEFAULT_TIMEOUT_MS": "10000", "BASH_MAX_TIMEOUT_MS": "10000"}
    )
    screen = terminal(host)
    screen.type(GO)
    eventually(lambda: len(server.of("relay")) == 3, 60)
    screen.type("/sadd:resume")
    eventually(lambda: any("under way already" in it.text for it in server.of("main")), 60)
    host.sadd("stop")
    eventually(lambda: "Summary: stopped" in server.of("main")[-1].text, 60)
    assert server.launches == 1 and "Successfully stopped" in server.of("relay")[-1].text
    held.set()


def test_sadd_run_works_without_the_mod(stage):
    host, _ = without_mod(stage, ONE)
    assert host.sadd("run", "do-in-steps", "Add it", "--permission-mode", "acceptEdits").returncode == 0


QUICK = "/do-in-steps --quick Add it"
NESTED = [
    "sh d.sh && true",
    "sh d.sh | cat",
    "true; echo a | sh d.sh 2>&1 || false",
    "(cd . && sh d.sh)",
    "{ sh d.sh; }",
    ". /dev/null && sh d.sh",
    'echo "$(sh d.sh)"',
    """python3 -c 'print({"a": 1})\n# b' && for n in 1; do sh d.sh; done""",
]


def with_checks(repo, *commands):
    config = json.dumps({"checks": commands})
    shop.write(repo, {".sadd/config.yaml": config, "d.sh": f"pwd >> {repo.parent}/ran", "web/keep": ""})
    return repo.parent / "ran"


def naming(command, files=None):
    """A quick run's implementer, whose check gets its baseline in a copy."""
    report = f"{replies.handoff(['a.py'])}\n### Project checks\n- `{command}`\n"
    return {"implementer": Act(report, {"a.py": "A = 1\n", **(files or {})})}


@both_hosts
@pytest.mark.parametrize("kind", ["deny", "ask"])
def test_a_rule_holds_for_every_part_of_a_check(stage, repo, old, kind):
    ran = with_checks(repo, "sh d.sh", *NESTED)
    rules = {"permissions": {"allow": ["Bash"], kind: ["Bash(sh d.sh)"]}}
    said = without_mod(stage, {}, old, settings=rules, project=repo / "web")[0].print(QUICK).stdout
    assert not ran.exists() and said.count("was denied") == 1 + len(NESTED), said
    assert ("allow rule `" in said) == (kind == "ask")


@both_hosts
def test_every_kind_of_check_runs_where_bash_is_allowed(stage, repo, old):
    ran = with_checks(repo, *NESTED)
    said = without_mod(stage, {}, old)[0].print(QUICK, "--allowedTools", "Bash").stdout
    assert status() == "passed" and ran.read_text().split() == [str(repo)] * 2 * len(NESTED), said


@both_hosts
def test_a_check_runs_from_a_subfolder_on_its_plain_rule(stage, repo, old):
    ran = with_checks(repo, "sh d.sh", "sh d.sh | cat")
    host, _ = without_mod(
        stage, {"implementer": Act(replies.handoff(["web/a.py"]), {"a.py": ""})}, old, project=repo / "web"
    )
    said = host.print(QUICK, "--allowedTools", "Bash(sh d.sh)").stdout
    assert status() == "passed" and ran.read_text().split() == [str(repo)] * 4, said


@both_hosts
def test_a_rule_holds_in_the_copy(stage, repo, old):
    shop.write(repo, {"d.sh": f"touch {repo.parent}/ran"})
    host, _ = without_mod(stage, naming("sh d.sh"), old, settings={"permissions": {"ask": ["Bash(sh *)"]}})
    assert "was denied" in host.print(QUICK, "--allowedTools", "Bash").stdout and not (repo.parent / "ran").exists()


@pytest.mark.parametrize("slip", ["only the helper", "without the parts"])
def test_the_helper_runs_no_check_that_the_rules_have_not_seen(stage, repo, slip):
    def change(calls):
        if slip == "without the parts":
            return calls[1:]
        return [call("Bash", command=calls[1]["input"]["command"].partition("fi; ")[2]), *calls]

    ran = with_checks(repo, "(sh d.sh)")
    rules = {"permissions": {"allow": ["Bash"], "ask": ["Bash(sh *)"]}}
    host, server = without_mod(stage, {}, True, Relay(once(change, "relay check")), rules)
    host.print(QUICK)
    assert not ran.exists() and "did not make the calls for it" in server.of("relay")[-1].text


@pytest.mark.parametrize("command", ["sh t.sh", "sh t.sh | cat"])
def test_raw_output_is_private_and_a_stop_removes_it(stage, repo, terminal, command):
    shop.write(repo, {".sadd/config.yaml": f"checks: [{command}]", "t.sh": "echo zebra; sleep 5"})
    host, _ = without_mod(stage, {})
    screen = terminal(host, "--allowedTools", "Bash(sh *)")
    screen.type(QUICK)
    inbox = repo / ".ai-pir-runs/inbox"
    eventually(lambda: any(it.stat().st_size for it in inbox.glob("*.out")), 60)
    assert {it.stat().st_mode & 0o777 for it in inbox.iterdir()} == {0o600}
    screen.close()
    host.sadd("stop")
    assert list(inbox.glob("*.out")) == []


@pytest.mark.parametrize("how", ["flag", "inline settings", "settings file", "in the terminal"])
def test_a_read_rule_on_the_command_line_keeps_a_file_out(stage, repo, terminal, how):
    shop.write(repo, {"conf/cli.py": "B = 'zebra'\n", "edit.sh": "echo 'X = 1' >> conf/cli.py"})
    rules = json.dumps({"permissions": {"deny": ["Read(./conf/cli.py)"]}})
    shop.write(repo.parent, {"extra.json": rules})
    given = {"inline settings": [f"--settings={rules}"], "settings file": ["--settings", "../extra.json"]}
    options = [
        *given.get(how, ["--disallowedTools", "Bash(rm *),WebFetch", "Read(./conf/cli.py)"]),
        "--allowedTools",
        "Bash",
    ]
    host, server = without_mod(stage, {"implementer": Act(replies.handoff(["conf/cli.py"]), shell=["sh edit.sh"])})
    if how == "in the terminal":
        terminal(host, *options).type(f"{QUICK} --check true")
        eventually(lambda: server.of("main"), 90)
    else:
        host.print(f"{QUICK} --check true", *options)
    assert status() == "passed" and not any("zebra" in it.text for it in server.requests)
    assert "zebra" not in host.sadd("report", "--json").stdout
    assert not any(b"zebra" in it.read_bytes() for it in repo.glob(".ai-pir-runs/**/*") if it.is_file())


@both_hosts
def test_the_first_page_of_a_long_brief_is_not_enough(stage, old):
    table = "".join(f"v{n} = [{' 1 ,' * 40} ]\n" for n in range(335)) + "LAST = 1\n"
    host, server = without_mod(stage, {"implementer": Act(replies.handoff(["a.py"]), {"a.py": table})}, old)
    answer = server.answer
    server.answer = lambda it: say(replies.findings()) if it.role == "judge" and "PARTIAL" in it.text else answer(it)
    said = host.print(f"{QUICK} --check true").stdout
    assert status() == "waiting" and "without having read line" in said and "API error" not in said
    server.answer = answer
    host.print("/sadd:resume Retry")
    assert status() == "passed" and "LAST = 1" in server.of("judge")[-1].text


@both_hosts
def test_a_brief_that_a_rule_blocks_is_blamed_on_the_rule(stage, old):
    host, server = without_mod(stage, {}, old, settings={"permissions": {"deny": ["Read(**/*.txt)"]}})
    said = host.print(QUICK).stdout
    assert "keeps it from reading its brief" in said and server.launches == 1, said


@both_hosts
def test_a_named_check_gets_its_baseline_on_its_plain_rule(stage, repo, old):
    red = "import unittest\nclass T(unittest.TestCase):\n    def test_old(self): self.fail()\n"
    shop.write(repo, {"test_old.py": red})
    host, server = without_mod(stage, naming("python3 -m unittest -q test_old"), old)
    said = host.print(QUICK, "--allowedTools", "Bash(python3 *)").stdout
    assert {it.standing for it in Session.open().read().ledger.checks} == {"red before the run"}, said
    assert server.cast.count("implementer") == 1
