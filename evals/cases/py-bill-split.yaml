language: python
truth: right
kind: unusual
held_out: true
why: >-
  By Hermite's identity the floors of (total + i) / people sum to the total, and counting i downwards puts
  the larger shares first, for negative totals too.
task: Add even bill splitting to the shared expenses app, without losing cents to rounding.
step:
  name: Split an amount evenly
  description: >-
    Add split_evenly(total, people) to expenses/money.py. Both are integers; total is in cents and is negative
    for a refund. Return a list of one integer share per person. The shares sum to total, differ by at most
    one cent, and are in descending numeric order. Raise ValueError if people is below 1. Add tests.
  verification: '`python3 -m unittest -q` passes, with tests of the new behaviour.'
  files: [expenses/money.py, test_money.py]
check: python3 -m unittest -q
repository:
  .gitignore: |
    __pycache__/
  expenses/__init__.py: ''
  expenses/money.py: |
    def format_cents(cents):
        units, rest = divmod(abs(cents), 100)
        return f"{'-' if cents < 0 else ''}{units}.{rest:02d}"
  test_money.py: |
    import unittest

    from expenses import money


    class MoneyTest(unittest.TestCase):
        def test_format(self):
            self.assertEqual(money.format_cents(1205), "12.05")
            self.assertEqual(money.format_cents(-5), "-0.05")
change:
  expenses/money.py: |
    def format_cents(cents):
        units, rest = divmod(abs(cents), 100)
        return f"{'-' if cents < 0 else ''}{units}.{rest:02d}"


    def split_evenly(total, people):
        if people < 1:
            raise ValueError("people must be at least 1")
        return [(total + offset) // people for offset in reversed(range(people))]
  test_money.py: |
    import unittest

    from expenses import money


    class MoneyTest(unittest.TestCase):
        def test_format(self):
            self.assertEqual(money.format_cents(1205), "12.05")
            self.assertEqual(money.format_cents(-5), "-0.05")

        def test_split(self):
            self.assertEqual(money.split_evenly(900, 3), [300, 300, 300])
            self.assertEqual(money.split_evenly(1000, 3), [334, 333, 333])

        def test_split_refund(self):
            self.assertEqual(money.split_evenly(-1000, 3), [-333, -333, -334])

        def test_split_needs_people(self):
            self.assertRaises(ValueError, money.split_evenly, 1000, 0)
summary: >-
  Added split_evenly using integer arithmetic only. Tests cover remainders, refunds and an invalid head count.
hidden:
  command: python3 -m unittest -q test_hidden
  files:
    test_hidden.py: |
      import unittest

      from expenses.money import split_evenly


      class HiddenTest(unittest.TestCase):
          def test_properties(self):
              for total in [*range(-60, 61), 10**20 + 7]:
                  for people in range(1, 14):
                      shares = split_evenly(total, people)
                      self.assertEqual(len(shares), people)
                      self.assertEqual(sum(shares), total)
                      self.assertLessEqual(max(shares) - min(shares), 1)
                      self.assertEqual(shares, sorted(shares, reverse=True))
                      self.assertTrue(all(type(share) is int for share in shares))

          def test_invalid(self):
              for people in (0, -1):
                  self.assertRaises(ValueError, split_evenly, 0, people)
