# Every question that a run can ask. `context` is Markdown, drawn before the plain-text `question`.
# The fields are described by `Wording` in helpers/sadd/engine/gates.py.

# Follows any other gate whose answer may mean an option. That gate's options come first, and it sets the behaviour.
meaning:
  context: "**The question was:** {{ gate.first_question | inline }}"
  question: You typed “{{ gate.ask.unclear | line(200) }}”. Which did you mean?
  options: {as typed: As my own words}

words:
  question: "{{ label | line }}: type what you want."
  options: {back: Go back, stop: Stop}
  is_open: true
  decline: back
  text: words
  numbered: false

budget:
  question: >-
    The run has cost {{ spent | dollars }} of its {{ budget | dollars }} budget. Raise it? You can type an amount.
  options: {raise: "Raise the budget to ${{ more }}", stop: Stop}
  agree: raise
  decline: stop
  text: raise
  is_numeric: true
  numbered: false

grant:
  context: |
    Claude Code would ask you each time about these:

    {% for command in offer.commands %}
    - Running {{ command | code }}
    {% endfor %}
    {% if offer.files %}
    - Editing {{ offer.files | map("code") | join(", ") }}
    {% endif %}

    A yes covers exactly these, for sadd's checks and agents, until this run ends. A check runs the code that the agents write. Your deny and ask rules, hooks, protected paths and sandbox still apply.
  question: Allow these for this run?
  options: {allow: Allow for this run, ask: Ask me each time}
  agree: allow
  decline: ask

interrupted:
  context: |
    {% set causes = {"error": "an API error", "limit": "a rate or spending limit", "login": "a login problem",
       "killed": "being stopped", "denied": "your permission rules or a refusal by Claude Code", "missing": "its agent not being installed",
       "no model": "your account having no access to " ~ model, "refused": "the model declining the request"} %}
    **{{ offer.label | inline }}** ({{ offer.agent | code }}) gave no report, because of {{ causes[reply.failure] }}. No retry was used.{{ " The limit resets at " ~ resets ~ "." if resets }}
    {% if reply.text %}

    {{ reply.text[:600] | fence }}
    {% endif %}
  question: Launch it again?
  options:
    lower: "Use {{ lower }} in place of {{ model }}"
    wait: "Carry on by itself {{ 'at ' ~ resets if resets else 'in a while' }}"
    retry: Retry
    stop: Stop
  agree: retry
  decline: stop
  resume: retry

invalid:
  context: |
    **{{ offer.label | inline }}** twice gave a reply that cannot be used:

    {% for error in reply.errors %}
    - {{ error | inline }}
    {% endfor %}
  question: Ask for it again?
  options: {retry: Retry, stop: Stop}
  agree: retry
  decline: stop
  resume: retry

warning:
  context: |
    Claude Code's safety review has a warning about **{{ label | inline }}**:

    {{ reply.warning | fence }}
  question: Use this report?
  options: {use: Use the report, again: Discard it and run the role again, stop: Stop}
  agree: use
  decline: again

unreviewed:
  context: |
    Claude Code's safety review could not check **{{ label | inline }}**:

    {{ reply.warning | fence }}
  question: Use reports that it could not check? One that it flags still stops the run.
  options: {always: "Yes, for the rest of this run", use: Only this time, stop: Stop}
  agree: always
  decline: stop

not-run:
  context: |
    These checks show nothing either way:

    {% for command, found in checks.items() %}
    {% set result, shown = found.result, command | line(300) | code %}
    {% if found.standing == "denied" %}
    - {{ shown }} was denied. It needs the allow rule {{ ("Bash(" ~ command ~ ")") | line(300) | code }}. {{ result.output | inline(300) }}
    {% elif found.standing == "timed out" and result.limit %}
    - {{ shown }} was cut short by {{ result.limit }}.
    {% elif found.standing == "timed out" %}
    - {{ shown }} timed out after {{ "%g" % run.settings.check_timeout }} seconds (`check_timeout`).
    {% elif found.standing == "could not run" %}
    - {{ shown }} could not run: {{ (result.results.missing or found.comparison.doubt or result.output) | inline(300) }}
    {% elif found.flaky %}
    - {{ shown }}: {{ found.comparison.doubt | inline(500) }}
    {% else %}
    - {{ shown }} failed before the work and still fails, so a new failure could be hiding in it. {{ found.comparison.doubt | inline(300) }}
    {% endif %}
    {% endfor %}
  question: How should the run go on?
  options: {retry: Retry, unverified: Go on unverified, fix: Send the work back, stop: Stop}
  resume: retry

setup:
  context: |
    **The worktree could not be set up** with {{ command | line(300) | code }}: {{ result.status }}. It is {{ run.root | code }}.

    {{ result.output[-2000:] | fence }}
  question: How should the run go on?
  options: {retry: Retry, anyway: Go on without it, stop: Stop}
  resume: retry

git-moved:
  context: |
    **Git's state changed during the run:** {{ moved | map("inline") | join("; ") }}.

    Files that changed with it: {{ paths | codes }}. sadd has a copy of each as it was. It never moves HEAD, the index or the stash, so those are yours to put right.
  question: How should the run go on?
  options: {accept: Go on as it is, restore: Restore those files and go on, stop: Stop}

stale:
  context: "Files changed again while the work was being judged, so the verdict is stale: {{ paths | codes }}."
  question: Judge it again?
  options: {again: Judge again, accept: These files do not affect the verdict, stop: Stop}
  agree: again

phantom:
  context: |
    **PHANTOM_CLAIM:** the report for {{ work.subject | lower }} still does not match the tree.

    - Claimed, but unchanged: {{ work.completion.phantom | codes }}
    - Changed, but not claimed: {{ work.completion.undeclared | codes }}
    - All that changed: {% for change in work.changes[:40] %}{{ change.path | code }} ({{ change.kind }}){{ ", " if not loop.last }}{% else %}nothing{% endfor %}
  question: Fix it by hand and recheck, or type instructions for the implementer.
  options: {recheck: Recheck (recommended), proceed: Go to review knowingly, abort: Abort}
  text: recheck

planner-question:
  context: |
    **The planner needs an answer:**

    {{ question | fence }}
  question: Type your answer.
  options: {free: Leave it to the agents, stop: Stop}
  is_open: true
  text: answer
  numbered: false

confirm:
  context: |
    {% if problem %}
    **Your edit of {{ path | code }} cannot be used.** {{ problem | inline }}
    {% else %}
    ## The steps
    {% for name, description, files in steps %}

    ### {{ loop.index }}. {{ name | inline }}

    {{ description[:1500] | fence("text") }}

    Files: {{ files | codes }}
    {% endfor %}

    Checks: {{ checks | codes }}
    {% for doubt in doubts %}

    **The planner has a doubt:** {{ doubt | inline }}
    {% endfor %}

    You can edit {{ path | code }} before you answer.
    {% endif %}
  question: Build these steps? You can type what to change.
  options: {go: Go, change: Change the plan, stop: Stop}
  agree: go
  decline: stop
  text: change
  needs_words: [change]

scope:
  context: |
    ## The plan leaves out part of the task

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
    **Step {{ step.number }}, {{ step.plan.name | inline }}, needs an answer:**

    {{ question | fence }}
  question: Type your answer.
  options: {free: Leave it to the agents, stop: Stop}
  is_open: true
  text: answer
  numbered: false

escalation:
  context: |
    ## Step {{ step.number }} needs you: {{ step.plan.name | inline }}

    {{ step.plan.description | inline }}

    | Attempt | Score | Key Issues |
    |---|---|---|
    {% for attempt in build.attempts %}
    | {{ loop.index }} | {{ attempt.score or "not judged" }} | {{ attempt.issues[:3] | map(attribute="description") | map("inline", 160) | join("; ") or "None" }} |
    {% endfor %}

    Persistent issues: {{ build.persistent | map("inline", 200) | join("; ") or "none" }}

    Reports: {{ build.attempts | map(attribute="report") | select | codes }}
    {% if dependants %}

    Steps that depend on it: {{ dependants | join(", ") }}
    {% endif %}
  question: Step {{ step.number }} has not passed. What now? Anything you type is guidance.
  options:
    {recheck: Run the checks again, guidance: Provide guidance, modify: Modify requirements, skip: Skip step, abort: Abort}
  text: guidance
  needs_words: [guidance, modify]

remedy:
  context: |
    ## A conflict halted step {{ conflict.step.number }}

    {{ conflict.reason | inline }}

    The planner says: {{ proposal.diagnosis | inline }} Its remedy is to **{{ proposal.remedy }}**:

    {% for step in proposal.steps %}
    {{ first + loop.index0 }}. **{{ step.name | inline }}**: {{ step.description | inline(300) }}
    {% endfor %}
    {% if proposal.left_out %}

    It leaves out part of the task: {{ proposal.left_out | map("inline") | join("; ") }}
    {% endif %}
  question: Go on with these steps? You can type what to change.
  options: {go: Go, change: Change the remedy, abort: Abort}
  agree: go
  text: change
  needs_words: [change]

conflict:
  context: |
    **Step {{ step.number }} has met a second conflict:** {{ reason | inline }}
  question: How should it be settled? Anything you type is guidance.
  options: {guidance: Provide guidance, replan: Plan the remaining steps again, abort: Abort}
  text: guidance
  needs_words: [guidance]

integration:
  context: |
    ## The integration check failed

    {{ result.findings.summary | inline }}

    {% for item, evidence in result.unmet %}
    - {{ item.id }}: {{ evidence | inline }}
    {% endfor %}
    {% for issue in result.issues if issue.priority == "High" %}
    - High: {{ issue.description | inline }}
    {% endfor %}

    Report: {{ result.report | code }}
  question: Add a step to repair it? Anything you type goes into that step.
  options: {repair: Add a repair step, finish: Finish with the failure stated}
  agree: repair
  decline: finish
  text: repair

resume:
  context: |
    The task has a resume word in it, and {{ job.handoff_path | code }} has {{ carried.open | length }} open:

    {% for item in carried.open[:10] %}
    - {{ item | inline(160) }}
    {% endfor %}
  question: Is this a new task, or the rest of that work?
  options: {new: Run it as a new task, resume: Resume the handoff, stop: Stop}

brainstorm:
  question: This task needs a design to be agreed first. Type the design, or the decisions that settle it.
  options: {skip: Go on without a design, stop: Stop}
  text: design
  numbered: false

deviation:
  context: |
    ## The plan departs from an existing pattern

    {{ deviation }}
  question: 'Approve the departure? To say why not, type "no: your reason".'
  options: {approve: Approve, refuse: Refuse and follow the pattern, stop: Stop}
  agree: approve
  decline: refuse

choice:
  context: |
    ## The plan needs your decision

    {{ decision.text }}
  question: Which option? ({{ decision.recommended }}) is recommended. You can also type your own.
  options: {stop: Stop}
  text: own

reading:
  context: |
    The narrowest reading of your answer: {{ reading.narrow | inline }}

    It could also take in:

    {% for wider in reading.wider %}
    - {{ wider | inline }}
    {% endfor %}
  question: Which did you mean?
  options: {narrow: The narrow reading, wider: Add the named extensions, other: Something else}
  text: other
  needs_words: [other]

direction:
  context: |
    This is a second change of direction, and it leaves open: {{ reading.unclear | join(", ") }}. It affects these lines of the plan:

    {{ reading.plan_lines | join("\n") | fence }}
  question: What should change? You can type it.
  options: {reach: Narrow the reach, target: Replace the target, preserve: Leave more untouched}
  text: own

risk:
  context: |
    ## This is less checking than the risk calls for

    {% for flag, evidence in risk.flags.items() %}
    - Flag {{ flag }}: {{ evidence | inline }}
    {% endfor %}

    Left out: {{ (missing + ["the tester"] * skips_tester) | join(", ") }}.
  question: 'Go on without them? To record why, type "yes: your reason".'
  options: {"no": "No, run them (recommended)", "yes": "Yes, leave them out", stop: Stop}

feedback:
  context: |
    ## The plan conflicts with your feedback

    {% for conflict in conflicts %}
    - {{ conflict.file | code }} says “{{ conflict.line | inline }}”, against: {{ conflict.clash | inline }} Remedy: {{ conflict.remedy | inline }}
    {% endfor %}
  question: 'Go on with this plan? To record why, type "yes: your reason".'
  options: {"no": "No, plan again (recommended)", "yes": "Yes, go on", stop: Stop}

actor:
  context: "The planner suggests implementing this in your own conversation: {{ reason | inline }}"
  question: Implement it here?
  options: {"no": "No, use a subagent", "yes": "Yes, in this conversation"}

main:
  context: "The plan in {{ job.plan.path | code }} is to be implemented in your own conversation, or by hand."
  question: When it is done, say so or type a report of the work.
  options: {done: It is implemented, subagent: Use a subagent instead, stop: Stop}
  agree: done
  text: done
  numbered: false

unresolved:
  context: |
    ## The implementer left something unresolved

    {{ items | join("\n\n") }}
  question: What now? Anything you type goes to the implementer.
  options: {accept: Accept the reduced scope, replan: Plan again, redo: Reimplement with instructions, stop: Stop}
  text: redo
  needs_words: [redo]

refactor:
  context: |
    ## Refactorings on offer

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
    ## The tester asks to run more

    {{ request }}
  question: Run {{ commands | codes }}? They were not run before the change, so any failure counts against it.
  options: {"yes": "Yes, run them", "no": "No"}

continuation:
  context: |
    ## Three rounds of testing have failed, but the fix looks certain

    {{ report.cause }}

    - The cause is established: {{ report.established | inline }}
    - There is exactly one fix: {{ report.single | inline }}
    - It is small: {{ report.small | inline }}
    - Two reports in a row name it: {{ report.same | inline }}
  question: Grant one more round?
  options: {"yes": "Yes, one more round", "no": "No, finish as failed"}

proposals:
  context: |
    ## Lessons for later runs

    {% include "notes/edits.md.j2" %}
  question: Apply these? You can type numbers, such as 1,3.
  options: {"yes": "Yes, all", "no": "No, none", later: Leave them for /retro}
  text: numbers
  is_numeric: true
  numbered: false

meta:
  context: |
    ## Changes to the workflow

    {{ reply.summary }}

    Did the last change help? {{ reply.improved | inline or "unknown" }}

    {% include "notes/edits.md.j2" %}
  question: Apply these? The files are backed up first. You can type numbers, such as 1,3.
  options: {"yes": "Yes, all", "no": "No, none", rollback: Roll back the last change}
  text: numbers
  is_numeric: true
  numbered: false

dream:
  context: |
    ## Consolidating the registry

    {% for merge in dream.merges %}
    - Merge {{ merge.absorb | codes }} into {{ merge.keep | code }}
    {% endfor %}
    {% for name in dream.stale %}
    - Archive {{ name | inline }}
    {% endfor %}
  question: Go ahead? The registry is backed up first.
  options: {"yes": "Yes", "no": "No"}
