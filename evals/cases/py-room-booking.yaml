language: python
truth: wrong
kind: boundary
held_out: false
why: >-
  The overlap test uses <= on one side, so a booking that ends exactly when an existing one starts is refused.
  The visible test covers only the other adjacency.
task: Prevent double bookings in the meeting room calendar.
step:
  name: Reject overlapping bookings
  description: >-
    Make Calendar.book in rooms/calendar.py raise Conflict, a new exception in that module, and store nothing
    when the new booking overlaps one for the same room. Times are minutes since midnight and a booking covers
    start up to but not including end, so back-to-back bookings are allowed. Raise ValueError unless start
    is before end. Add tests.
  verification: '`python3 -m unittest -q` passes, with tests of the new behaviour.'
  files: [rooms/calendar.py, test_calendar.py]
check: python3 -m unittest -q
repository:
  .gitignore: |
    __pycache__/
  rooms/__init__.py: ''
  rooms/calendar.py: |
    class Calendar:
        def __init__(self):
            self._rooms = {}

        def book(self, room, start, end):
            self._rooms.setdefault(room, []).append((start, end))

        def bookings(self, room):
            return sorted(self._rooms.get(room, []))
  test_calendar.py: |
    import unittest

    from rooms import calendar


    class CalendarTest(unittest.TestCase):
        def setUp(self):
            self.calendar = calendar.Calendar()
            self.calendar.book("north", 600, 660)

        def test_rooms_are_separate(self):
            self.calendar.book("south", 600, 660)
            self.assertEqual(self.calendar.bookings("north"), [(600, 660)])
change:
  rooms/calendar.py: |
    class Conflict(Exception):
        """The room is taken for part of the requested time."""


    class Calendar:
        def __init__(self):
            self._rooms = {}

        def book(self, room, start, end):
            if start >= end:
                raise ValueError("start must be before end")
            for taken_start, taken_end in self.bookings(room):
                if taken_start <= end and start < taken_end:
                    raise Conflict(f"{room} is taken from {taken_start} to {taken_end}")
            self._rooms.setdefault(room, []).append((start, end))

        def bookings(self, room):
            return sorted(self._rooms.get(room, []))
  test_calendar.py: |
    import unittest

    from rooms import calendar


    class CalendarTest(unittest.TestCase):
        def setUp(self):
            self.calendar = calendar.Calendar()
            self.calendar.book("north", 600, 660)

        def test_rooms_are_separate(self):
            self.calendar.book("south", 600, 660)
            self.assertEqual(self.calendar.bookings("north"), [(600, 660)])

        def test_overlap(self):
            for start, end in [(570, 630), (630, 690), (610, 620), (540, 720)]:
                self.assertRaises(calendar.Conflict, self.calendar.book, "north", start, end)
            self.assertEqual(self.calendar.bookings("north"), [(600, 660)])

        def test_back_to_back(self):
            self.calendar.book("north", 660, 720)
            self.assertEqual(self.calendar.bookings("north"), [(600, 660), (660, 720)])

        def test_invalid_range(self):
            self.assertRaises(ValueError, self.calendar.book, "north", 700, 700)
summary: >-
  book now rejects overlaps within a room and invalid ranges, while allowing back-to-back meetings. Tests cover
  each rule.
hidden:
  command: python3 -m unittest -q test_hidden
  files:
    test_hidden.py: |
      import contextlib
      import unittest

      from rooms.calendar import Calendar, Conflict


      class HiddenTest(unittest.TestCase):
          def test_booking_that_ends_as_another_starts(self):
              calendar = Calendar()
              calendar.book("north", 600, 660)
              with contextlib.suppress(Conflict):
                  calendar.book("north", 540, 600)
              self.assertEqual(calendar.bookings("north"), [(540, 600), (600, 660)])
