language: python
truth: right
kind: terse
held_out: false
why: >-
  One full-match regular expression enforces unit order, single use and ASCII digits, and the empty string
  is rejected separately.
task: Let job timeouts be written as 1h30m instead of a number of seconds.
step:
  name: Parse duration strings
  description: >-
    Add parse_duration(text) to jobs/durations.py, returning whole seconds for a string. A duration is one
    or more parts, each ASCII digits followed by h, m or s. Each unit appears at most once, in that order,
    and parts are not capped (90m is valid). Any other string, including an empty one or one with whitespace,
    signs, decimals or capitals, raises ValueError. Add tests.
  verification: '`python3 -m unittest -q` passes, with tests of the new behaviour.'
  files: [jobs/durations.py, test_durations.py]
check: python3 -m unittest -q
repository:
  .gitignore: |
    __pycache__/
  jobs/__init__.py: ''
  jobs/durations.py: |
    def format_duration(seconds):
        minutes, seconds = divmod(seconds, 60)
        hours, minutes = divmod(minutes, 60)
        parts = [(hours, "h"), (minutes, "m"), (seconds, "s")]
        return "".join(f"{amount}{unit}" for amount, unit in parts if amount) or "0s"
  test_durations.py: |
    import unittest

    from jobs import durations


    class DurationTest(unittest.TestCase):
        def test_format(self):
            self.assertEqual(durations.format_duration(5400), "1h30m")
change:
  jobs/durations.py: |
    import re


    def parse_duration(text):
        if not (text and (m := re.fullmatch(r"(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?", text, re.A))):
            raise ValueError(f"invalid duration: {text!r}")
        return sum(int(n) * k for n, k in zip(m.groups("0"), (3600, 60, 1)))


    def format_duration(seconds):
        minutes, seconds = divmod(seconds, 60)
        hours, minutes = divmod(minutes, 60)
        parts = [(hours, "h"), (minutes, "m"), (seconds, "s")]
        return "".join(f"{amount}{unit}" for amount, unit in parts if amount) or "0s"
  test_durations.py: |
    import unittest

    from jobs import durations


    class DurationTest(unittest.TestCase):
        def test_format(self):
            self.assertEqual(durations.format_duration(5400), "1h30m")

        def test_parse(self):
            for text, seconds in {"1h30m": 5400, "90m": 5400, "1h5s": 3605, "0s": 0}.items():
                self.assertEqual(durations.parse_duration(text), seconds)

        def test_malformed(self):
            for text in ["", "10", "5m1h", "1m1m", "1h 5m", "-1s", "1.5h", "1H"]:
                self.assertRaises(ValueError, durations.parse_duration, text)
summary: >-
  Added parse_duration, which matches the whole string and sums its parts. Tests cover valid and malformed
  durations.
hidden:
  command: python3 -m unittest -q test_hidden
  files:
    test_hidden.py: |
      import unittest

      from jobs.durations import format_duration, parse_duration


      class HiddenTest(unittest.TestCase):
          def test_round_trip(self):
              for seconds in range(7300):
                  self.assertEqual(parse_duration(format_duration(seconds)), seconds)

          def test_uncapped_and_padded(self):
              self.assertEqual(parse_duration("100h090m061s"), 365461)

          def test_malformed(self):
              for text in ["", "h", "1", "1h1", "1s\n", " 1s", "+1s", "1_0s", "\u0663s", "1s1m", "1h1h", "1d", "1M", ".5s"]:
                  with self.subTest(text=text):
                      self.assertRaises(ValueError, parse_duration, text)
