# Every question that a run can ask. `context` is Markdown, drawn before the plain-text `question`.
# The fields are described by `Wording` in helpers/sadd/engine/gates.py.
# A text with braces is a template, and marks its own messages with `_`. Any other text is one message.

# Follows any other gate whose answer may mean an option. That gate's options come first, and it sets the behaviour.
meaning:
  context: |-
    {{ _("**The question was:** %(question)s", question=gate.first_question | inline) }}
  question: |-
    {{ _("You typed “%(words)s”. Which did you mean?", words=gate.ask.unclear | line(200)) }}
  options: {as typed: As my own words}

words:
  question: |-
    {{ _("%(option)s: type what you want.", option=label | line) }}
  options: {back: Go back, stop: Stop}
  is_open: true
  decline: back
  text: words
  numbered: false

budget:
  question: |-
    {{ _("The run has cost %(spent)s of its %(budget)s budget. Raise it? You can type an amount.", spent=spent | dollars, budget=budget | dollars) }}
  options:
    raise: '{{ _("Raise the budget to $%(amount)s", amount=more) }}'
    stop: Stop
  agree: raise
  decline: stop
  text: raise
  is_numeric: true
  numbered: false

grant:
  context: |
    {{ _("Claude Code would ask you each time about these:") }}

    {% for command in offer.commands %}
    - {{ _("Running %(command)s", command=command | code) }}
    {% endfor %}
    {% if offer.files %}
    - {{ _("Editing %(paths)s", paths=offer.files | map("code") | listing) }}
    {% endif %}

    {{ _("A yes covers exactly these, for sadd's checks and agents, until this run ends. A check runs the code that the agents write. Your deny and ask rules, hooks, protected paths and sandbox still apply.") }}
  question: Allow these for this run?
  options: {allow: Allow for this run, ask: Ask me each time}
  agree: allow
  decline: ask

interrupted:
  context: |
    {% set causes = {
         "error": _("an API error"),
         "limit": _("a rate or spending limit"),
         "login": _("a login problem"),
         "killed": _("being stopped"),
         "denied": _("your permission rules or a refusal by Claude Code"),
         "missing": _("its agent not being installed"),
         "no model": _("your account having no access to %(model)s", model=model),
         "unread": _("its not having read all of its brief"),
         "blocked": _("a rule or hook of yours that keeps it from reading its brief"),
         "unrecorded": _("a gap in Claude Code's transcript of it"),
         "refused": _("the model declining the request"),
       } %}
    {{ _("**%(label)s** (%(agent)s) gave no report, because of %(cause)s. No retry was used.", label=offer.label | inline, agent=offer.agent | code, cause=causes[reply.failure]) }}
    {{- " " ~ _("The limit resets at %(time)s.", time=resets) if resets }}
    {% if reply.text %}

    {{ reply.text[:600] | fence }}
    {% endif %}
  question: Launch it again?
  options:
    lower: '{{ _("Use %(lower)s in place of %(model)s", lower=lower, model=model) }}'
    wait: '{{ _("Carry on by itself at %(time)s", time=resets) if resets else _("Carry on by itself in a while") }}'
    retry: Retry
    stop: Stop
  agree: retry
  decline: stop
  resume: retry

invalid:
  context: |
    {{ _("**%(label)s** twice gave a reply that cannot be used:", label=offer.label | inline) }}

    {% for error in reply.complaints %}
    - {{ error | inline }}
    {% endfor %}
  question: Ask for it again?
  options: {retry: Retry, stop: Stop}
  agree: retry
  decline: stop
  resume: retry

warning:
  context: |
    {{ _("Claude Code's safety review has a warning about **%(label)s**:", label=label | inline) }}

    {{ reply.warning | fence }}
  question: Use this report?
  options: {use: Use the report, again: Discard it and run the role again, stop: Stop}
  agree: use
  decline: again

unreviewed:
  context: |
    {{ _("Claude Code's safety review could not check **%(label)s**:", label=label | inline) }}

    {{ reply.warning | fence }}
  question: Use reports that it could not check? One that it flags still stops the run.
  options: {always: "Yes, for the rest of this run", use: Only this time, stop: Stop}
  agree: always
  decline: stop

not-run:
  context: |
    {{ _("These checks show nothing either way:") }}

    {% for command, found in checks.items() %}
    {% set result, shown = found.result, command | line(300) | code %}
    {% if found.standing == "denied" and result.denied_by == "user" %}
    - {{ _("You declined %(command)s.", command=shown) }}
    {% elif found.standing == "denied" and result.denied_by == "hook" %}
    - {{ _("A hook of yours blocked %(command)s.", command=shown) }} {{ result.output | inline(300) }}
    {% elif found.standing == "denied" and result.denied_by == "deny rule" %}
    - {{ _("%(command)s was denied by one of your deny rules, which no allow rule overrides. Change that rule in `/permissions`, or use another check.", command=shown) }}
    {% elif found.standing == "denied" and not rules[command] %}
    - {{ _("%(command)s was denied. It is too complex for an allow rule of its own. Say yes to it in a terminal, or move it into a script and allow that.", command=shown) }} {{ result.output | inline(300) }}
    {% elif found.standing == "denied" %}
    - {{ _("%(command)s was denied. It needs the allow rule %(rule)s, and no ask rule may match it.", command=shown, rule=rules[command] | map("line", 300) | map("code") | join(" + ")) }} {{ result.output | inline(300) }}
    {% elif found.standing == "timed out" and result.limit %}
    - {{ _("%(command)s was cut short by %(limit)s.", command=shown, limit=result.limit) }}
    {% elif found.standing == "timed out" %}
    - {{ _("%(command)s timed out after %(seconds)s seconds (`check_timeout`).", command=shown, seconds="%g" % run.settings.check_timeout) }}
    {% elif found.standing == "could not run" %}
    - {{ _("%(command)s could not run: %(reason)s", command=shown, reason=(result.results.missing or found.comparison.doubt or result.output) | inline(300)) }}
    {% elif found.lacks_baseline %}
    - {{ _("%(command)s fails.", command=shown) }} {{ found.comparison.doubt | inline(300) }}
    {% elif found.flaky %}
    - {{ shown }}: {{ found.comparison.doubt | inline(500) }}
    {% else %}
    - {{ _("%(command)s failed before the work and still fails, so a new failure could be hiding in it.", command=shown) }} {{ found.comparison.doubt | inline(300) }}
    {% endif %}
    {% endfor %}
  question: How should the run go on?
  options: {retry: Retry, unverified: Go on unverified, fix: Send the work back, stop: Stop}
  resume: retry

setup:
  context: |
    {{ _("**The worktree could not be set up** with %(command)s: %(status)s. It is %(path)s.", command=command | line(300) | code, status=result.status | term, path=run.root | code) }}

    {{ result.output[-2000:] | fence }}
  question: How should the run go on?
  options: {retry: Retry, anyway: Go on without it, stop: Stop}
  resume: retry

git-moved:
  context: |
    {{ _("**Git's state changed during the run:** %(changes)s.", changes=moved | map("inline") | join("; ")) }}

    {{ _("Files that changed with it: %(paths)s. sadd has a copy of each as it was. It never moves HEAD, the index or the stash, so those are yours to put right.", paths=paths | codes) }}
  question: How should the run go on?
  options: {accept: Go on as it is, restore: Restore those files and go on, stop: Stop}

stale:
  context: |-
    {{ _("Files changed again while the work was being judged, so the verdict is stale: %(paths)s.", paths=paths | codes) }}
  question: Judge it again?
  options: {again: Judge again, accept: These files do not affect the verdict, stop: Stop}
  agree: again

phantom:
  context: |
    **PHANTOM_CLAIM:** {{ _("the report for %(subject)s still does not match the tree.", subject=work.subject | term | lower) }}

    - {{ _("Claimed, but unchanged: %(paths)s", paths=work.completion.phantom | codes) }}
    - {{ _("Changed, but not claimed: %(paths)s", paths=work.completion.undeclared | codes) }}
    {% set changes %}{% for change in work.changes[:40] %}{{ change.path | code }} ({{ change.kind | term }}){{ pgettext("between the items of a list", ", ") if not loop.last }}{% endfor %}{% endset %}
    - {{ _("All that changed: %(changes)s", changes=changes or _("nothing")) }}
  question: Fix it by hand and recheck, or type instructions for the implementer.
  options: {recheck: Recheck (recommended), proceed: Go to review knowingly, abort: Abort}
  text: recheck

planner-question:
  context: |
    **{{ _("The planner needs an answer:") }}**

    {{ question | fence }}
  question: Type your answer.
  options: {free: Leave it to the agents, stop: Stop}
  is_open: true
  text: answer
  numbered: false

confirm:
  context: |
    {% if problem %}
    **{{ _("Your edit of %(path)s cannot be used.", path=path | code) }}** {{ problem | inline }}
    {% else %}
    ## {{ _("The steps") }}
    {% for name, description, files in steps %}

    ### {{ loop.index }}. {{ name | inline }}

    {{ description[:1500] | fence("text") }}

    {{ _("Files: %(paths)s", paths=files | codes) }}
    {% endfor %}

    {{ _("Checks: %(checks)s", checks=checks | codes) }}
    {% for doubt in doubts %}

    {{ _("**The planner has a doubt:** %(doubt)s", doubt=doubt | inline) }}
    {% endfor %}

    {{ _("You can edit %(path)s before you answer.", path=path | code) }}
    {% endif %}
  question: Build these steps? You can type what to change.
  options: {go: Go, change: Change the plan, stop: Stop}
  agree: go
  decline: stop
  text: change
  needs_words: [change]

scope:
  context: |
    ## {{ _("The plan leaves out part of the task") }}

    {% for cut in cuts %}
    - {{ cut | inline }}
    {% endfor %}
  question: Go on without it? You can type what to change.
  options: {go: Leave it out, whole: Plan the whole task, stop: Stop}
  agree: go
  decline: whole
  text: whole

question:
  context: |
    **{{ _("Step %(number)s, %(name)s, needs an answer:", number=step.number, name=step.plan.name | inline) }}**

    {{ question | fence }}
  question: Type your answer.
  options: {free: Leave it to the agents, stop: Stop}
  is_open: true
  text: answer
  numbered: false

escalation:
  context: |
    ## {{ _("Step %(number)s needs you: %(name)s", number=step.number, name=step.plan.name | inline) }}

    {{ step.plan.description | inline }}

    | {{ _("Attempt | Score | Key Issues") }} |
    |---|---|---|
    {% for attempt in build.attempts %}
    | {{ loop.index }} | {{ attempt.score or _("not judged") }} | {{ attempt.issues[:3] | map(attribute="description") | map("inline", 160) | join("; ") or _("None") }} |
    {% endfor %}

    {{ _("Persistent issues: %(issues)s", issues=build.persistent | map("inline", 200) | join("; ") or _("none")) }}

    {{ _("Reports: %(paths)s", paths=build.attempts | map(attribute="report") | select | codes) }}
    {% if dependants %}

    {{ _("Steps that depend on it: %(numbers)s", numbers=dependants | listing) }}
    {% endif %}
  question: |-
    {{ _("Step %(number)s has not passed. What now? Anything you type is guidance.", number=step.number) }}
  options:
    {recheck: Run the checks again, guidance: Provide guidance, modify: Modify requirements, skip: Skip step, abort: Abort}
  text: guidance
  needs_words: [guidance, modify]
  synonyms: {guidance: [助言を与える]}

remedy:
  context: |
    {% set remedies = {"reorder": _("reorder"), "merge": _("merge"), "insert": _("insert")} %}
    ## {{ _("A conflict halted step %(number)s", number=conflict.step.number) }}

    {{ conflict.reason | inline }}

    {{ _("The planner says: %(diagnosis)s Its remedy is to **%(remedy)s**:", diagnosis=proposal.diagnosis | inline, remedy=remedies[proposal.remedy]) }}

    {% for step in proposal.steps %}
    {{ first + loop.index0 }}. **{{ step.name | inline }}**: {{ step.description | inline(300) }}
    {% endfor %}
    {% if proposal.left_out %}

    {{ _("It leaves out part of the task: %(parts)s", parts=proposal.left_out | map("inline") | join("; ")) }}
    {% endif %}
  question: Go on with these steps? You can type what to change.
  options: {go: Go, change: Change the remedy, abort: Abort}
  agree: go
  text: change
  needs_words: [change]

conflict:
  context: |
    **{{ _("Step %(number)s has met a second conflict:", number=step.number) }}** {{ reason | inline }}
  question: How should it be settled? Anything you type is guidance.
  options: {guidance: Provide guidance, replan: Plan the remaining steps again, abort: Abort}
  text: guidance
  needs_words: [guidance]
  synonyms: {guidance: [助言を与える]}

integration:
  context: |
    ## {{ _("The integration check failed") }}

    {{ result.findings.summary | inline }}

    {% for item, evidence in result.unmet %}
    - {{ item.id }}: {{ evidence | inline }}
    {% endfor %}
    {% for issue in result.issues if issue.priority == "High" %}
    - {{ issue.priority | term }}: {{ issue.description | inline }}
    {% endfor %}

    {{ _("Report: %(path)s", path=result.report | code) }}
  question: Add a step to repair it? Anything you type goes into that step.
  options: {repair: Add a repair step, finish: Finish with the failure stated}
  agree: repair
  decline: finish
  text: repair
  synonyms: {repair: [修復ステップを追加する]}

resume:
  context: |
    {{ _("The task has a resume word in it, and %(path)s has %(count)s open:", path=job.handoff_path | code, count=carried.open | length) }}

    {% for item in carried.open[:10] %}
    - {{ item | inline(160) }}
    {% endfor %}
  question: Is this a new task, or the rest of that work?
  options: {new: Run it as a new task, resume: Resume the handoff, stop: Stop}
  synonyms:
    new: [new task, a new task, 新規, 新規タスク, 新しいタスク, 別のタスク]
    resume: [the rest, carry on, 続き, 前の続き, 前回の続き, 続きから, 残り, 再開する, 引き継ぐ]

brainstorm:
  question: This task needs a design to be agreed first. Type the design, or the decisions that settle it.
  options: {skip: Go on without a design, stop: Stop}
  text: design
  numbered: false

deviation:
  context: |
    ## {{ _("The plan departs from an existing pattern") }}

    {{ deviation }}
  question: 'Approve the departure? To say why not, type "no: your reason".'
  options: {approve: Approve, refuse: Refuse and follow the pattern, stop: Stop}
  agree: approve
  decline: refuse

choice:
  context: |
    ## {{ _("The plan needs your decision") }}

    {{ decision.text }}
  question: |-
    {{ _("Which option? (%(letter)s) is recommended. You can also type your own.", letter=decision.recommended) }}
  options: {stop: Stop}
  text: own

reading:
  context: |
    {{ _("The narrowest reading of your answer: %(reading)s", reading=reading.narrow | inline) }}

    {{ _("It could also take in:") }}

    {% for wider in reading.wider %}
    - {{ wider | inline }}
    {% endfor %}
  question: Which did you mean?
  options: {narrow: The narrow reading, wider: Add the named extensions, other: Something else}
  text: other
  needs_words: [other]

direction:
  context: |
    {% set names = {"reach": _("reach"), "target": _("target"), "preserved": _("preserved")} %}
    {% set points %}{% for point in reading.unclear %}{{ names[point] }}{{ pgettext("between the items of a list", ", ") if not loop.last }}{% endfor %}{% endset %}
    {{ _("This is a second change of direction, and it leaves open: %(points)s. It affects these lines of the plan:", points=points) }}

    {{ reading.plan_lines | join("\n") | fence }}
  question: What should change? You can type it.
  options: {reach: Narrow the reach, target: Replace the target, preserve: Leave more untouched}
  text: own

risk:
  context: |
    ## {{ _("This is less checking than the risk calls for") }}

    {% for flag, evidence in risk.flags.items() %}
    - {{ _("Flag %(flag)s: %(evidence)s", flag=flag, evidence=evidence | inline) }}
    {% endfor %}

    {{ _("Left out: %(names)s.", names=(missing | map("term") | list + [_("the tester")] * skips_tester) | listing) }}
  question: 'Go on without them? To record why, type "yes: your reason".'
  options: {"no": "No, run them (recommended)", "yes": "Yes, leave them out", stop: Stop}

feedback:
  context: |
    ## {{ _("The plan conflicts with your feedback") }}

    {% for conflict in conflicts %}
    - {{ _("%(file)s says “%(line)s”, against: %(clash)s Remedy: %(remedy)s", file=conflict.file | code, line=conflict.line | inline, clash=conflict.clash | inline, remedy=conflict.remedy | inline) }}
    {% endfor %}
  question: 'Go on with this plan? To record why, type "yes: your reason".'
  options: {"no": "No, plan again (recommended)", "yes": "Yes, go on", stop: Stop}

actor:
  context: |-
    {{ _("The planner suggests implementing this in your own conversation: %(reason)s", reason=reason | inline) }}
  question: Implement it here?
  options: {"no": "No, use a subagent", "yes": "Yes, in this conversation"}

main:
  context: |-
    {{ _("The plan in %(path)s is to be implemented in your own conversation, or by hand.", path=job.plan.path | code) }}
  question: When it is done, say so or type a report of the work.
  options: {done: It is implemented, subagent: Use a subagent instead, stop: Stop}
  agree: done
  text: done
  numbered: false

unresolved:
  context: |
    ## {{ _("The implementer left something unresolved") }}

    {{ items | join("\n\n") }}
  question: What now? Anything you type goes to the implementer.
  options: {accept: Accept the reduced scope, replan: Plan again, redo: Reimplement with instructions, stop: Stop}
  text: redo
  needs_words: [redo]

refactor:
  context: |
    ## {{ _("Refactorings on offer") }}

    {% for proposal in proposals %}
    {{ loop.index }}. {{ proposal | inline }}
    {% endfor %}
  question: Which should be applied? You can type numbers, such as 1,3, or your own instructions.
  options: {all: All, none: None, custom: Custom}
  agree: all
  decline: none
  text: custom
  picks: true
  needs_words: [custom]
  numbered: false

extension:
  context: |
    ## {{ _("The tester asks to run more") }}

    {{ request }}
  question: |-
    {{ _("Run %(commands)s? They were not run before the change, so any failure counts against it.", commands=commands | codes) }}
  options: {"yes": "Yes, run them", "no": "No"}

continuation:
  context: |
    ## {{ _("Three rounds of testing have failed, but the fix looks certain") }}

    {{ report.cause }}

    - {{ _("The cause is established:") }} {{ report.established | inline }}
    - {{ _("There is exactly one fix:") }} {{ report.single | inline }}
    - {{ _("It is small:") }} {{ report.small | inline }}
    - {{ _("Two reports in a row name it:") }} {{ report.same | inline }}
  question: Grant one more round?
  options: {"yes": "Yes, one more round", "no": "No, finish as failed"}

proposals:
  context: |
    ## {{ _("Lessons for later runs") }}

    {% include "notes/edits.md.j2" %}
  question: Apply these? You can type numbers, such as 1,3.
  options: {"yes": "Yes, all", "no": "No, none", later: Leave them for /retro}
  text: numbers
  is_numeric: true
  numbered: false

meta:
  context: |
    ## {{ _("Changes to the workflow") }}

    {{ reply.summary }}

    {{ _("Did the last change help? %(answer)s", answer=reply.improved | inline or _("unknown")) }}

    {% include "notes/edits.md.j2" %}
  question: Apply these? The files are backed up first. You can type numbers, such as 1,3.
  options: {"yes": "Yes, all", "no": "No, none", rollback: Roll back the last change}
  text: numbers
  is_numeric: true
  numbered: false

dream:
  context: |
    ## {{ _("Consolidating the registry") }}

    {% for merge in dream.merges %}
    - {{ _("Merge %(others)s into %(kept)s", others=merge.absorb | codes, kept=merge.keep | code) }}
    {% endfor %}
    {% for name in dream.stale %}
    - {{ _("Archive %(name)s", name=name | inline) }}
    {% endfor %}
  question: Go ahead? The registry is backed up first.
  options: {"yes": "Yes", "no": "No"}
