import random

import pytest

from sadd.errors import SaddError
from sadd.notes.written_plan import read

TASKS = """# Discounts Implementation Plan

**Goal:** Codes lower the total.

## Chunk 1

### Task 1: The table

**Files:**
- Create: `shop/rates.py`
- Modify: `cart.py:10-20`

#### Step 1: Write the test

````markdown
### Task 9: only an example
```python
open("not/a/file.py")
```
````

### Task 2: The total

Call `rates.lookup` from shop/total.py.

---

## Risks

Rounding.
"""
SPEC_KIT = """# Tasks: Discounts

## Phase 1: Setup

- [x] T001 Make the folder
- [ ] T002 Add the table in shop/rates.py

## Phase 2: User Story 1

**Goal**: A code lowers the total.

- [ ] T003 [P] [US1] Write a test in
  `tests/test_rates.py`
- [ ] T004 [P] [US1] Write the docs in docs/rates.md
- [ ] T005 [US1] Use it in `cart.py`

## Notes

1. Commit often
"""
PLAN_MODE = """# Add discounts

## Context

1. Customers ask for them.

## Implementation

1. **Add the table** in `rates.py`
   - Keep whole cents

   ```python
2. not a step
   ```
2. Use it in `cart.py`

## Verification

1. Run the tests
"""


def titles(text):
    return [step.title for step in read(text).steps]


def test_tasks_keep_their_text_and_files():
    plan = read(TASKS)
    assert (plan.title, titles(TASKS)) == ("Discounts Implementation Plan", ["The table", "The total"])
    assert [step.files for step in plan.steps] == [["shop/rates.py", "cart.py"], ["shop/total.py"]]
    assert "only an example" in plan.steps[0].text and "Rounding" in plan.shared and "lookup" not in plan.shared


def test_spec_kit_s_open_tasks_get_their_own_phase():
    steps = read(SPEC_KIT).steps
    assert [step.title[:4] for step in steps] == ["T002", "T003", "T004", "T005"]
    assert [step.is_independent for step in steps] == [False, True, True, False]
    assert steps[1].files == ["tests/test_rates.py"] and "lowers the total" in steps[1].text
    assert "lowers the total" not in steps[0].text and "T004" not in steps[1].text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PLAN_MODE.replace("2. not", "   2. not"), ["Add the table in `rates.py`", "Use it in `cart.py`"]),
        ("1. One\n2. Two", ["One", "Two"]),
        ("- [x] Old\n- [ ] One\n- [\u00a0] Two", ["One", "Two"]),
        ("## Changes\n### `a.py`\n1. x\n2. y\n### `b.py`\nz\n## Verification\n1. Run", ["`a.py`", "`b.py`"]),
        ("## Changes\n### 1. One\n### 2. Two", ["One", "Two"]),
        ("## 1. Context\nx\n## 2. Steps\n1. One\n2. Two", ["One", "Two"]),
        ("## Phase 1: A\n### Step 1.1: One\n## Phase 2: B\n### Step 2.1 - Two", ["One", "Two"]),
        ("# 計画\r\n## ステップ1：表を追加\r\n## ステップ 2: 合計", ["表を追加", "合計"]),
    ],
)
def test_other_shapes(text, expected):
    assert titles(text) == expected


def test_checks_are_read_only_from_their_own_section():
    assert read("1. One").checks is None and read("## Checks\n- none\n## Step 1: x").checks == []
    assert read("## Checks\n- `pytest -q` (fast)\n```sh\na\nb\n```\n## Step 1: x").checks == ["pytest -q", "a\nb"]


@pytest.mark.parametrize(("text", "said"), [("Just do it.", "no steps"), ("- [x] Done", "ticked already")])
def test_a_plan_with_nothing_to_run_says_so(text, said):
    with pytest.raises(SaddError, match=said):
        read(text)


@pytest.mark.parametrize("seed", range(200))
def test_no_line_of_an_open_plan_is_lost(seed):
    chance = random.Random(seed)
    forms = ["## Step 1: {}", "### Task 2 {}", "## {}", "1. {}", "- [ ] {}", "- [ ] T001 {}", "  {}", "{}", "```", ""]
    text = "\n".join(chance.choice(forms).format(f"word{number}x") for number in range(chance.randint(1, 25)))
    try:
        plan = read(text)
    except SaddError:
        return
    kept = " ".join([plan.title, plan.shared, *(f"{step.title} {step.text}" for step in plan.steps)])
    assert all(word in kept for word in text.split() if word.startswith("word"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Phase 3: Title\n## Phase 1: One\n## Phase 3+4: Two", ["One", "Two"]),
        ("## Step 1: One\n## Task 2a: Two\n## Notes", ["One", "Two"]),
        ("## Step 1: One\n- Ratings: risk low\n## Two\n## Checks", ["One", "Two"]),
        ("### Task 1: Old\n- [x] a\n### Task 2: One\n- [x] a\n- [ ] b\n### Task 3: Old ✅", ["One"]),
        ("## Changes\n1. One\n## Tests to add\n1. Two", ["One", "Two"]),
    ],
)
def test_plans_as_people_really_keep_them(text, expected):
    assert titles(text) == expected


def test_prose_under_checks_is_no_command():
    plan = read("## Checks\n- No new warnings\n- `README.rst` still renders\n## Step 1: x")
    assert plan.checks is None and "No new warnings" in plan.shared
