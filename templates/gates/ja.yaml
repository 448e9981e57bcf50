# The words of en.yaml in Japanese. What each answer does is declared there.

meaning:
  context: "**元の質問:** {{ gate.first_question | inline }}"
  question: 「{{ gate.ask.unclear | line(200) }}」と入力されました。どの意味ですか？
  options: {as typed: 入力した内容をそのまま伝える}

words:
  question: "{{ label | line }}: 内容を入力してください。"
  options: {back: 戻る, stop: 停止する}

budget:
  question: >-
    予算 {{ budget | dollars }} のうち {{ spent | dollars }} を使いました。引き上げますか？ 金額も入力できます。
  options: {raise: "予算を ${{ more }} に引き上げる", stop: 停止する}

grant:
  context: |
    次の操作は、そのたびに Claude Code が確認を求めます。

    {% for command in offer.commands %}
    - {{ command | code }} の実行
    {% endfor %}
    {% if offer.files %}
    - {{ offer.files | map("code") | join(", ") }} の編集
    {% endif %}

    許可されるのは、この実行が終わるまで、sadd のチェックとエージェントによる上記の操作だけです。チェックはエージェントが書いたコードを実行します。deny と ask のルール、フック、保護されたパス、サンドボックスは引き続き適用されます。
  question: この実行の間、これらを許可しますか？
  options: {allow: この実行の間は許可する, ask: 毎回確認する}

interrupted:
  context: |
    {% set causes = {"error": "API エラー", "limit": "レート制限または利用上限", "login": "ログインの問題",
       "killed": "中断", "denied": "権限ルールによる拒否", "missing": "エージェントの未インストール",
       "no model": model ~ " を利用できないアカウント", "refused": "モデルによる応答拒否"} %}
    **{{ offer.label | inline }}**（{{ offer.agent | code }}）は{{ causes[reply.failure] }}のため報告を返しませんでした。リトライ回数は消費していません。{{ "上限は " ~ resets ~ " にリセットされます。" if resets }}
    {% if reply.text %}

    {{ reply.text[:600] | fence }}
    {% endif %}
  question: もう一度起動しますか？
  options:
    lower: "{{ model }} の代わりに {{ lower }} を使う"
    wait: "{{ resets ~ ' に' if resets else 'しばらく待ってから' }}自動で再開する"
    retry: 再試行する
    stop: 停止する

invalid:
  context: |
    **{{ offer.label | inline }}** の応答が 2 回続けて読み取れませんでした。

    {% for error in reply.errors %}
    - {{ error | inline }}
    {% endfor %}
  question: もう一度依頼しますか？
  options: {retry: 再試行する, stop: 停止する}

warning:
  context: |
    Claude Code の安全性レビューが **{{ label | inline }}** について警告しています。

    {{ reply.warning | fence }}
  question: この報告を使いますか？
  options: {use: 報告を使う, again: 破棄してやり直す, stop: 停止する}

unreviewed:
  context: |
    Claude Code の安全性レビューが **{{ label | inline }}** を確認できませんでした。

    {{ reply.warning | fence }}
  question: 未確認の報告を使いますか？ 問題ありと判定された報告では、引き続き停止します。
  options: {always: はい、この実行の最後まで, use: 今回だけ, stop: 停止する}

not-run:
  context: |
    次のチェックは、成否を判断できません。

    {% for command, found in checks.items() %}
    {% set result, shown = found.result, command | line(300) | code %}
    {% if found.standing == "denied" %}
    - {{ shown }} は拒否されました。許可ルール {{ ("Bash(" ~ command ~ ")") | line(300) | code }} が必要です。{{ result.output | inline(300) }}
    {% elif found.standing == "timed out" and result.limit %}
    - {{ shown }} は Claude Code 側で打ち切られました: {{ result.limit }}
    {% elif found.standing == "timed out" %}
    - {{ shown }} は {{ "%g" % run.settings.check_timeout }} 秒でタイムアウトしました（`check_timeout`）。
    {% elif found.standing == "could not run" %}
    - {{ shown }} を実行できませんでした: {{ (result.results.missing or found.comparison.doubt or result.output) | inline(300) }}
    {% elif found.flaky %}
    - {{ shown }}: {{ found.comparison.doubt | inline(500) }}
    {% else %}
    - {{ shown }} は作業前から失敗しており、新しい失敗が隠れている可能性があります。{{ found.comparison.doubt | inline(300) }}
    {% endif %}
    {% endfor %}
  question: どう進めますか？
  options: {retry: 再試行する, unverified: 未検証のまま進める, fix: 実装に差し戻す, stop: 停止する}

setup:
  context: |
    {{ command | line(300) | code }} で **ワークツリーを準備できませんでした。** 場所は {{ run.root | code }} です。

    {{ result.output[-2000:] | fence }}
  question: どう進めますか？
  options: {retry: 再試行する, anyway: このまま続ける, stop: 停止する}

git-moved:
  context: |
    **実行中に Git の状態が変わりました:** {{ moved | map("inline") | join("; ") }}

    同時に変わったファイル: {{ paths | codes }}。変更前の内容は sadd が保存しています。HEAD・インデックス・stash は sadd からは動かさないので、必要ならご自身で戻してください。
  question: どう進めますか？
  options: {accept: このまま進める, restore: ファイルを元に戻して進める, stop: 停止する}

stale:
  context: "判定中にまたファイルが変わったため、判定は無効です: {{ paths | codes }}"
  question: もう一度判定しますか？
  options: {again: 判定し直す, accept: これらのファイルは判定に影響しない, stop: 停止する}

phantom:
  context: |
    **PHANTOM_CLAIM:** {{ work.subject }} の報告が、今回も実際の変更と一致しません。

    - 申告されたが未変更: {{ work.completion.phantom | codes }}
    - 変更されたが未申告: {{ work.completion.undeclared | codes }}
    - 実際の変更: {% for change in work.changes[:40] %}{{ change.path | code }} ({{ change.kind }}){{ ", " if not loop.last }}{% else %}なし{% endfor %}
  question: 手で直して再確認するか、実装者への指示を入力してください。
  options: {recheck: 再確認する（推奨）, proceed: 承知の上でレビューへ進む, abort: 中止する}

planner-question:
  context: |
    **プランナーから質問があります。**

    {{ question | fence }}
  question: 回答を入力してください。
  options: {free: エージェントに任せる, stop: 停止する}

confirm:
  context: |
    {% if problem %}
    **{{ path | code }} の編集内容を使えません。** {{ problem | inline }}
    {% else %}
    ## ステップ一覧
    {% for name, description, files in steps %}

    ### {{ loop.index }}. {{ name | inline }}

    {{ description[:1500] | fence("text") }}

    対象ファイル: {{ files | codes }}
    {% endfor %}

    チェック: {{ checks | codes }}
    {% for doubt in doubts %}

    **プランナーの懸念:** {{ doubt | inline }}
    {% endfor %}

    回答する前に {{ path | code }} を直接編集できます。
    {% endif %}
  question: このステップで進めますか？ 変更したい点も入力できます。
  options: {go: 進める, change: 計画を変更する, stop: 停止する}

scope:
  context: |
    ## 計画がタスクの一部を対象外にしています

    {% for cut in cuts %}
    - {{ cut | inline }}
    {% endfor %}
  question: 対象外のまま進めますか？ 変更したい点を入力することもできます。
  options: {go: 対象外のまま進める, whole: タスク全体を計画し直す, stop: 停止する}

question:
  context: |
    **ステップ {{ step.number }}「{{ step.plan.name | inline }}」から質問があります。**

    {{ question | fence }}
  question: 回答を入力してください。
  options: {free: エージェントに任せる, stop: 停止する}

escalation:
  context: |
    ## ステップ {{ step.number }} に判断が必要です: {{ step.plan.name | inline }}

    {{ step.plan.description | inline }}

    | 試行 | スコア | 主な問題 |
    |---|---|---|
    {% for attempt in build.attempts %}
    | {{ loop.index }} | {{ attempt.score or "判定なし" }} | {{ attempt.issues[:3] | map(attribute="description") | map("inline", 160) | join("; ") or "なし" }} |
    {% endfor %}

    繰り返している問題: {{ build.persistent | map("inline", 200) | join("; ") or "なし" }}

    レポート: {{ build.attempts | map(attribute="report") | select | codes }}
    {% if dependants %}

    依存しているステップ: {{ dependants | join(", ") }}
    {% endif %}
  question: ステップ {{ step.number }} が合格しません。どうしますか？ 入力した内容は助言として渡します。
  options: {recheck: チェックを再実行する, guidance: 助言を与える, modify: 要件を変更する, skip: ステップをスキップする, abort: 中止する}

remedy:
  context: |
    ## 矛盾によりステップ {{ conflict.step.number }} を止めました

    {{ conflict.reason | inline }}

    プランナーの見立て: {{ proposal.diagnosis | inline }} 対処は **{{ proposal.remedy }}** です。

    {% for step in proposal.steps %}
    {{ first + loop.index0 }}. **{{ step.name | inline }}**: {{ step.description | inline(300) }}
    {% endfor %}
    {% if proposal.left_out %}

    タスクのうち対象外になる部分: {{ proposal.left_out | map("inline") | join("; ") }}
    {% endif %}
  question: このステップで続けますか？ 変更したい点も入力できます。
  options: {go: 進める, change: 対処を変更する, abort: 中止する}

conflict:
  context: |
    **ステップ {{ step.number }} で 2 度目の矛盾が起きました:** {{ reason | inline }}
  question: どう解決しますか？ 入力した内容は助言として渡します。
  options: {guidance: 助言を与える, replan: 残りのステップを計画し直す, abort: 中止する}

integration:
  context: |
    ## 統合チェックが不合格でした

    {{ result.findings.summary | inline }}

    {% for item, evidence in result.unmet %}
    - {{ item.id }}: {{ evidence | inline }}
    {% endfor %}
    {% for issue in result.issues if issue.priority == "High" %}
    - High: {{ issue.description | inline }}
    {% endfor %}

    レポート: {{ result.report | code }}
  question: 修復ステップを追加しますか？ 入力した内容はそのステップに渡します。
  options: {repair: 修復ステップを追加する, finish: 不合格を明記して終了する}

resume:
  context: |
    タスクに再開を表す語があり、{{ job.handoff_path | code }} には未完了の項目が {{ carried.open | length }} 件あります。

    {% for item in carried.open[:10] %}
    - {{ item | inline(160) }}
    {% endfor %}
  question: 新しいタスクですか、それとも前回の続きですか？
  options: {new: 新しいタスクとして実行する, resume: 前回の続きを再開する, stop: 停止する}

brainstorm:
  question: このタスクは先に設計の合意が必要です。設計、または決め手となる判断を入力してください。
  options: {skip: 設計なしで進める, stop: 停止する}

deviation:
  context: |
    ## 計画が既存パターンから外れます

    {{ deviation }}
  question: この逸脱を承認しますか？
  options: {approve: 承認する, refuse: 却下して既存パターンに従う, stop: 停止する}

choice:
  context: |
    ## 計画に判断が必要です

    {{ decision.text }}
  question: どの案にしますか？ 推奨は ({{ decision.recommended }}) です。別の案も入力できます。
  options: {stop: 停止する}

reading:
  context: |
    ご回答の最も狭い解釈: {{ reading.narrow | inline }}

    次も含むと読めます。

    {% for wider in reading.wider %}
    - {{ wider | inline }}
    {% endfor %}
  question: どの意味ですか？
  options: {narrow: 狭い解釈のとおり, wider: 挙げられた範囲も含める, other: どれでもない}

direction:
  context: |
    2 度目の方針変更で、次の点がはっきりしません: {{ reading.unclear | join(", ") }}。影響する計画の行は次のとおりです。

    {{ reading.plan_lines | join("\n") | fence }}
  question: 何を変えますか？ 直接入力もできます。
  options: {reach: 範囲を狭める, target: 対象を差し替える, preserve: 触らない部分を増やす}

risk:
  context: |
    ## リスクに対して確認が足りません

    {% for flag, evidence in risk.flags.items() %}
    - フラグ {{ flag }}: {{ evidence | inline }}
    {% endfor %}

    省かれるもの: {{ (missing + ["tester"] * skips_tester) | join(", ") }}
  question: '省いたまま進めますか？ 理由を残すには「yes: 理由」と入力してください。'
  options: {"no": いいえ、実行する（推奨）, "yes": はい、省く, stop: 停止する}

feedback:
  context: |
    ## 計画が以前のフィードバックと矛盾します

    {% for conflict in conflicts %}
    - {{ conflict.file | code }}「{{ conflict.line | inline }}」と矛盾: {{ conflict.clash | inline }} 対処: {{ conflict.remedy | inline }}
    {% endfor %}
  question: 'この計画で進めますか？ 理由を残すには「yes: 理由」と入力してください。'
  options: {"no": いいえ、計画し直す（推奨）, "yes": はい、進める, stop: 停止する}

actor:
  context: "プランナーは、この会話で直接実装することを提案しています: {{ reason | inline }}"
  question: この会話で実装しますか？
  options: {"no": いいえ、サブエージェントに任せる, "yes": はい、この会話で実装する}

main:
  context: "{{ job.plan.path | code }} の計画を、この会話または手作業で実装してください。"
  question: 終わったら、完了を選ぶか作業の報告を入力してください。
  options: {done: 実装した, subagent: サブエージェントに任せる, stop: 停止する}

unresolved:
  context: |
    ## 実装者から未解決事項があります

    {{ items | join("\n\n") }}
  question: どうしますか？ 入力した内容は実装者に渡します。
  options: {accept: 縮小した範囲を受け入れる, replan: 計画し直す, redo: 指示を与えて再実装する, stop: 停止する}

refactor:
  context: |
    ## リファクタリングの提案

    {% for proposal in proposals %}
    {{ loop.index }}. {{ proposal | inline }}
    {% endfor %}
  question: どれを適用しますか？ 1,3 のような番号や、独自の指示も入力できます。
  options: {all: すべて, none: なし, custom: 指示を入力する}

extension:
  context: |
    ## テスターが範囲の拡大を求めています

    {{ request }}
  question: "{{ commands | codes }} を実行しますか？ 変更前の結果がないため、失敗はすべて今回の変更によるものとして扱います。"
  options: {"yes": はい、実行する, "no": いいえ}

continuation:
  context: |
    ## テストが 3 回失敗しましたが、修正方法は明確です

    {{ report.cause }}

    - 原因は確定している: {{ report.established | inline }}
    - 修正方法は 1 つ: {{ report.single | inline }}
    - 修正は小さい: {{ report.small | inline }}
    - 2 回続けて同じ原因: {{ report.same | inline }}
  question: もう 1 回だけ続けますか？
  options: {"yes": はい、もう 1 回, "no": いいえ、失敗として終える}

proposals:
  context: |
    ## 今後の実行に活かす提案

    {% include "notes/edits.md.j2" %}
  question: 適用しますか？ 1,3 のように番号でも選べます。
  options: {"yes": はい、すべて, "no": いいえ, later: /retro まで保留する}

meta:
  context: |
    ## ワークフローの改善案

    {{ reply.summary }}

    前回の変更の効果: {{ reply.improved | inline or "不明" }}

    {% include "notes/edits.md.j2" %}
  question: 適用しますか？ 先にバックアップを取ります。1,3 のように番号でも選べます。
  options: {"yes": はい、すべて, "no": いいえ, rollback: 前回の変更を取り消す}

dream:
  context: |
    ## レジストリの整理

    {% for merge in dream.merges %}
    - {{ merge.absorb | codes }} を {{ merge.keep | code }} に統合
    {% endfor %}
    {% for name in dream.stale %}
    - {{ name | inline }} をアーカイブ
    {% endfor %}
  question: 実行しますか？ 先にバックアップを取ります。
  options: {"yes": はい, "no": いいえ}
