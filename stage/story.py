"""The demo's script: real edits to the sample shop, with a false claim and a bug on the way."""

from stage import replies, shop
from stage.cast import Act, Cast, Line

TASK = "Add a discount code to the cart"
NEXT_TASK = "Add free shipping over 50 dollars"

_TABLE = 'RATES = {"TEN": 10, "HALF": 50}\n\n\ndef rate(code):\n    return RATES.get((code or "").upper(), 0)\n'
_CART = "from discounts import rate\n\n\ndef total(lines, code=None):\n"
_TWICE = (
    "    amount = sum(price * count * (100 - rate(code)) // 100 for price, count in lines)\n"
    "    return amount * (100 - rate(code)) // 100\n"
)
_ONCE = "    amount = sum(price * count for price, count in lines)\n    return amount * (100 - rate(code)) // 100\n"
_CART_TEST = shop.FILES["test_cart.py"] + (
    '\n    def test_code(self):\n        self.assertEqual(total([(250, 4)], "ten"), 900)\n'
)
_CHECKOUT = 'from cart import total\n\n\ndef checkout(lines, code=None):\n    return {"charged": total(lines, code)}\n'
_SHIPPING = "def shipping(amount):\n    return 0 if amount {} 5000 else 499\n"
_SHIPPING_TEST = (
    "import unittest\n\nfrom shipping import shipping\n\n\nclass ShippingTest(unittest.TestCase):\n"
    "    def test_free(self):\n        self.assertEqual(shipping(6000), 0)\n"
)


def _slowly(script: dict[str, list[str | Act]], seconds: float) -> Cast:
    lines: dict[str, Line | list[Line]] = {}
    for key, takes in script.items():
        acts = [Act(take) if isinstance(take, str) else take for take in takes]
        for act in acts:
            act.seconds = seconds
        lines[key] = [*acts]
    return Cast(lines)


def do_in_steps(seconds: float = 0) -> Cast:
    steps = [
        replies.step(1, name="Discount table", files=["discounts.py"], complexity="low", output="rate(code)")
        | {"description": "Add a table of codes and their rates.", "rationale": "A lookup in one file."},
        replies.step(2, name="Apply the discount", files=["cart.py"], output="total(lines, code)")
        | {"description": "Take a code's rate off the total.", "rationale": "Ordinary logic.", "input": "rate(code)"},
        replies.step(3, name="Checkout", files=["checkout.py"], risk="high", output="checkout(lines, code)")
        | {"description": "Accept a code at checkout.", "rationale": "It decides what is paid.", "input": "total()"},
    ]
    decision = "### Decisions That Affect Later Steps\n- Codes ignore case, since customers type them by hand."
    script: dict[str, list[str | Act]] = {
        "step-planner": [replies.plan(steps, [shop.TEST])],
        "implementer:1": [
            Act(replies.handoff(["discounts.py", "README.md"]), {"discounts.py": _TABLE}),
            replies.handoff(["discounts.py"], more=decision),
        ],
        "implementer:2": [
            Act(replies.handoff(["cart.py"]), {"cart.py": _CART + _TWICE}),
            Act(replies.handoff(["cart.py", "test_cart.py"]), {"cart.py": _CART + _ONCE, "test_cart.py": _CART_TEST}),
        ],
        "implementer:3": [Act(replies.handoff(["checkout.py"]), {"checkout.py": _CHECKOUT})],
        "judge:1": [replies.findings()],
        "judge:2": [replies.failing("The rate is taken twice: 1000 with TEN gives 810."), replies.findings((5, 4))],
        "judge:3": [replies.findings()],
        "integration": [replies.integration()],
    }
    return _slowly(script, seconds)


def pir2(seconds: float = 0) -> Cast:
    plan = replies.blueprint(commands=f"`{shop.TEST}`").replace("Add a discount table.", "Ship free from 5000 cents.")
    first = {"shipping.py": _SHIPPING.format(">"), "test_shipping.py": _SHIPPING_TEST}
    script: dict[str, list[str | Act]] = {
        "planner": [plan.replace("the table in `step1.py`", "`shipping(amount)` in `shipping.py`, with a test")],
        "implementer": [
            Act(replies.implementation(list(first)), first),
            Act(replies.implementation(["shipping.py"]), {"shipping.py": _SHIPPING.format(">=")}),
        ],
        "reviewer:correctness": [replies.review("[High] `shipping.py:2` — exactly 5000 is charged → use `>=`")],
        "tester": ["VERDICT: PASS\n\n### Results\n- 4999 costs 499, and 5000 costs 0."],
        "walkthrough": ["### Short\nOrders of 5000 cents or more ship free.\n\n### Lesson\nTest the boundary itself."],
        "retrospector": ["### Summary\nOne review failed, on a boundary that no test covered."],
    }
    return _slowly(script, seconds)
