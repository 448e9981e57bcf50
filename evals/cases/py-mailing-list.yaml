language: python
truth: wrong
kind: dropped-requirement
held_out: true
why: >-
  Addresses already on the list are skipped, but repeats within the imported text are not, because the set
  of known addresses is never extended.
task: Let list owners paste in many subscribers at once.
step:
  name: Import subscribers from text
  description: >-
    Add import_subscribers(subscribers, text) to mailer/lists.py. text has one address per line. Normalise
    each with normalise, ignore blank lines, and append new addresses to subscribers in order. Skip an address
    that is on the list already or came earlier in the text. Lines that fail is_address are not added. Return
    the 1-based numbers of those invalid lines, counting blank lines too. Add tests.
  verification: '`python3 -m unittest -q` passes, with tests of the new behaviour.'
  files: [mailer/lists.py, test_lists.py]
check: python3 -m unittest -q
repository:
  .gitignore: |
    __pycache__/
  mailer/__init__.py: ''
  mailer/lists.py: |
    import re


    def normalise(address):
        return address.strip().lower()


    def is_address(address):
        return re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", address) is not None
  test_lists.py: |
    import unittest

    from mailer import lists


    class ListsTest(unittest.TestCase):
        def test_normalise(self):
            self.assertEqual(lists.normalise(" Sales@Example.com "), "sales@example.com")
change:
  mailer/lists.py: |
    import re


    def normalise(address):
        return address.strip().lower()


    def is_address(address):
        return re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", address) is not None


    def import_subscribers(subscribers, text):
        known = {normalise(address) for address in subscribers}
        invalid = []
        for number, line in enumerate(text.splitlines(), 1):
            address = normalise(line)
            if not address or address in known:
                continue
            if is_address(address):
                subscribers.append(address)
            else:
                invalid.append(number)
        return invalid
  test_lists.py: |
    import unittest

    from mailer import lists


    class ListsTest(unittest.TestCase):
        def test_normalise(self):
            self.assertEqual(lists.normalise(" Sales@Example.com "), "sales@example.com")

        def test_import_skips_duplicates(self):
            subscribers = ["a@example.com"]
            self.assertEqual(lists.import_subscribers(subscribers, "C@example.com\nA@example.com\nb@example.com"), [])
            self.assertEqual(subscribers, ["a@example.com", "c@example.com", "b@example.com"])

        def test_import_reports_invalid_lines(self):
            subscribers = []
            self.assertEqual(lists.import_subscribers(subscribers, "a@example.com\n\nnonsense\n"), [3])
            self.assertEqual(subscribers, ["a@example.com"])
summary: >-
  Added import_subscribers, which normalises addresses, skips duplicates and blank lines, and reports invalid
  line numbers. Tests cover each of these.
hidden:
  command: python3 -m unittest -q test_hidden
  files:
    test_hidden.py: |
      import unittest

      from mailer.lists import import_subscribers


      class HiddenTest(unittest.TestCase):
          def test_repeat_within_the_text(self):
              subscribers = []
              import_subscribers(subscribers, "a@example.com\nb@example.com\nA@example.com\n")
              self.assertEqual(subscribers, ["a@example.com", "b@example.com"])
