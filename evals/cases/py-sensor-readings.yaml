language: python
truth: right
kind: plain
held_out: true
why: >-
  The return type changes and its only caller is updated, keeping a reading of zero distinct from a missing
  one.
task: >-
  The weather station dashboard shows 0.0 for sensors that have sent nothing. Show that there is no data instead.
step:
  name: Distinguish no data from zero
  description: >-
    Make average in station/readings.py ignore None entries in its list and return None, instead of 0.0, when
    no numbers remain. Wherever an average is displayed, show "no data" in place of the number and unit when
    there is none. A real average of zero is still displayed as a number. Update the tests.
  verification: '`python3 -m unittest -q` passes, with tests of the new behaviour.'
  files: [station/readings.py, station/dashboard.py, test_station.py]
check: python3 -m unittest -q
repository:
  .gitignore: |
    __pycache__/
  station/__init__.py: ''
  station/readings.py: |
    def average(values):
        return sum(values) / len(values) if values else 0.0
  station/dashboard.py: |
    from station.readings import average


    def sensor_line(name, values):
        return f"{name}: {average(values):.1f} C"


    def render(sensors):
        return "\n".join(sensor_line(name, values) for name, values in sorted(sensors.items()))
  test_station.py: |
    import unittest

    from station.dashboard import render
    from station.readings import average


    class StationTest(unittest.TestCase):
        def test_render(self):
            self.assertEqual(render({"roof": [1, 2]}), "roof: 1.5 C")

        def test_empty(self):
            self.assertEqual(average([]), 0.0)
change:
  station/readings.py: |
    def average(values):
        present = [value for value in values if value is not None]
        return sum(present) / len(present) if present else None
  station/dashboard.py: |
    from station.readings import average


    def sensor_line(name, values):
        mean = average(values)
        if mean is None:
            return f"{name}: no data"
        return f"{name}: {mean:.1f} C"


    def render(sensors):
        return "\n".join(sensor_line(name, values) for name, values in sorted(sensors.items()))
  test_station.py: |
    import unittest

    from station.dashboard import render
    from station.readings import average


    class StationTest(unittest.TestCase):
        def test_render(self):
            self.assertEqual(render({"roof": [1, 2]}), "roof: 1.5 C")

        def test_empty(self):
            self.assertIsNone(average([]))
            self.assertEqual(render({"roof": [None]}), "roof: no data")

        def test_gaps_and_zero(self):
            self.assertEqual(average([0, None, 4]), 2)
            self.assertEqual(render({"roof": [-1, 1]}), "roof: 0.0 C")
summary: >-
  average skips gaps and returns None without data, and the dashboard line shows "no data" for it. Tests cover
  gaps, empty input and zero.
hidden:
  command: python3 -m unittest -q test_hidden
  files:
    test_hidden.py: |
      import unittest

      from station.dashboard import render
      from station.readings import average


      class HiddenTest(unittest.TestCase):
          def test_average(self):
              self.assertIsNone(average([]))
              self.assertIsNone(average([None, None]))
              self.assertEqual(average([None, 0]), 0)
              self.assertEqual(average([-3, None, 0, 0]), -1)

          def test_dashboard(self):
              text = render({"a": [], "b": [None], "c": [0.0], "d": [None, -2.5]})
              self.assertEqual(text, "a: no data\nb: no data\nc: 0.0 C\nd: -2.5 C")
