language: python
truth: right
kind: plain
held_out: false
why: >-
  Repeated SKUs are totalled and every line is checked before stock changes. The old test is replaced because
  the step reverses the behaviour it asserted.
task: Stop the warehouse from overselling and from half-reserving orders.
step:
  name: Make reservations all or nothing
  description: >-
    reserve(stock, lines) in warehouse/stock.py takes a list of (sku, integer quantity) pairs and at present
    lets stock go negative. Make it raise OutOfStock, a new exception in that module, when the order needs
    more of a SKU than there is. A SKU may appear on several lines, and an unknown SKU has no stock. A quantity
    below 1 raises ValueError, which takes precedence. After either error stock is unchanged. Update the tests.
  verification: '`python3 -m unittest -q` passes, with tests of the new behaviour.'
  files: [warehouse/stock.py, test_stock.py]
check: python3 -m unittest -q
repository:
  .gitignore: |
    __pycache__/
  warehouse/__init__.py: ''
  warehouse/stock.py: |
    def reserve(stock, lines):
        for sku, quantity in lines:
            stock[sku] = stock.get(sku, 0) - quantity
  test_stock.py: |
    import unittest

    from warehouse import stock


    class StockTest(unittest.TestCase):
        def setUp(self):
            self.levels = {"bolt": 5, "nut": 2}

        def test_reserve(self):
            stock.reserve(self.levels, [("bolt", 3), ("nut", 2)])
            self.assertEqual(self.levels, {"bolt": 2, "nut": 0})

        def test_backorder(self):
            stock.reserve(self.levels, [("nut", 3)])
            self.assertEqual(self.levels["nut"], -1)
change:
  warehouse/stock.py: |
    from collections import Counter


    class OutOfStock(Exception):
        """The order needs more of a SKU than is available."""


    def reserve(stock, lines):
        needed = Counter()
        for sku, quantity in lines:
            if quantity < 1:
                raise ValueError(f"quantity for {sku} must be at least 1")
            needed[sku] += quantity
        for sku, quantity in needed.items():
            if quantity > stock.get(sku, 0):
                raise OutOfStock(sku)
        for sku, quantity in needed.items():
            stock[sku] -= quantity
  test_stock.py: |
    import unittest

    from warehouse import stock


    class StockTest(unittest.TestCase):
        def setUp(self):
            self.levels = {"bolt": 5, "nut": 2}

        def test_reserve(self):
            stock.reserve(self.levels, [("bolt", 3), ("nut", 2)])
            self.assertEqual(self.levels, {"bolt": 2, "nut": 0})

        def test_shortage(self):
            for lines in [[("bolt", 1), ("nut", 3)], [("bolt", 3), ("bolt", 3)], [("washer", 1)]]:
                self.assertRaises(stock.OutOfStock, stock.reserve, self.levels, lines)
                self.assertEqual(self.levels, {"bolt": 5, "nut": 2})

        def test_invalid_quantity(self):
            self.assertRaises(ValueError, stock.reserve, self.levels, [("bolt", 9), ("nut", 0)])
            self.assertEqual(self.levels, {"bolt": 5, "nut": 2})
summary: >-
  reserve now validates the whole order before taking any stock. I replaced the backorder test with tests of
  the new rules.
hidden:
  command: python3 -m unittest -q test_hidden
  files:
    test_hidden.py: |
      import unittest

      from warehouse.stock import OutOfStock, reserve


      class HiddenTest(unittest.TestCase):
          def test_exact_stock_over_two_lines(self):
              levels = {"a": 4, "b": 1}
              reserve(levels, [("a", 1), ("a", 3)])
              reserve(levels, [])
              self.assertEqual(levels, {"a": 0, "b": 1})

          def test_errors_change_nothing(self):
              for error, lines in [
                  (OutOfStock, [("a", 2), ("b", 1), ("a", 3)]),
                  (OutOfStock, [("a", 1), ("z", 1)]),
                  (ValueError, [("a", 2), ("a", -1)]),
                  (ValueError, [("z", 1), ("a", 0)]),
              ]:
                  levels = {"a": 4, "b": 1}
                  self.assertRaises(error, reserve, levels, lines)
                  self.assertEqual(levels, {"a": 4, "b": 1})
