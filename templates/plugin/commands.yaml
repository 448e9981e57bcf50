# The slash commands. A description says when to use one, never how it works.
skills:
  do-in-steps:
    description: Use when the user asks for a multi-step coding task to be done in steps, with each step judged.
    model_may_call: true
  pir2:
    description: >-
      Use for a large feature, refactoring or architecture change, or when the user asks for careful, high-quality
      work (大きな機能追加、リファクタリング、設計変更、「ちゃんと作りたい」「しっかり実装して」「品質重視で」).
    model_may_call: true
  review:
    description: Check and judge the uncommitted change, or a branch.
    model_may_call: false
  brainstorm:
    description: Use when the user wants to talk a design through before any code.
    model_may_call: true
  retro:
    description: Learn from past runs.
    model_may_call: false
commands:
  status: {description: Show where the run stands., usage: ""}
  resume: {description: Continue the run., usage: "[answer or note] [--budget USD] [--model M]"}
  tell: {description: Give the run's agents a note., usage: "[--run ID] <text>"}
  stop: {description: Stop the run. All work stays., usage: ""}
  undo: {description: Take the run's changes back., usage: "[--step N] [--redo]"}
  runs: {description: List past runs., usage: ""}
  apply: {description: Merge a worktree's result into your tree., usage: "[--run ID]"}
  commit: {description: Commit the run's passed steps., usage: "[--squash] [--include PATH]"}
  report: {description: Show the run's receipt., usage: "[--pr] [--html]"}
  doctor: {description: Check the set-up., usage: ""}
