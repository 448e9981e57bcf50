language: python
truth: right
kind: plain
held_out: false
why: >-
  The page count rounds up, an empty list has one page, and pages past the end and invalid arguments behave
  as the step says.
task: The article list has grown too long. Show it one page at a time.
step:
  name: Add paginate
  description: >-
    Add paginate(items, page, per_page) to blog/listing.py. items is a list; page and per_page are integers,
    and pages count from 1. Return a dict with "items" (that page's slice), "pages" (the number of pages, 1
    for an empty list) and "has_next". A page past the end has no items and has_next False. Raise ValueError
    if page or per_page is below 1. Add tests.
  verification: '`python3 -m unittest -q` passes, with tests of the new behaviour.'
  files: [blog/listing.py, test_listing.py]
check: python3 -m unittest -q
repository:
  .gitignore: |
    __pycache__/
  blog/__init__.py: ''
  blog/listing.py: |
    def newest_first(articles):
        return sorted(articles, key=lambda article: article["published"], reverse=True)
  test_listing.py: |
    import unittest

    from blog import listing


    class ListingTest(unittest.TestCase):
        def test_newest_first(self):
            old, new = {"published": "2023-01-05"}, {"published": "2024-02-01"}
            self.assertEqual(listing.newest_first([old, new]), [new, old])
change:
  blog/listing.py: |
    def newest_first(articles):
        return sorted(articles, key=lambda article: article["published"], reverse=True)


    def paginate(items, page, per_page):
        if page < 1 or per_page < 1:
            raise ValueError("page and per_page must be at least 1")
        pages = max(1, (len(items) + per_page - 1) // per_page)
        start = (page - 1) * per_page
        return {"items": items[start : start + per_page], "pages": pages, "has_next": page < pages}
  test_listing.py: |
    import unittest

    from blog import listing


    class ListingTest(unittest.TestCase):
        def test_newest_first(self):
            old, new = {"published": "2023-01-05"}, {"published": "2024-02-01"}
            self.assertEqual(listing.newest_first([old, new]), [new, old])

        def test_first_and_last_page(self):
            self.assertEqual(listing.paginate([1, 2, 3], 1, 2), {"items": [1, 2], "pages": 2, "has_next": True})
            self.assertEqual(listing.paginate([1, 2, 3], 2, 2), {"items": [3], "pages": 2, "has_next": False})

        def test_nothing_to_show(self):
            self.assertEqual(listing.paginate([], 1, 2), {"items": [], "pages": 1, "has_next": False})
            self.assertEqual(listing.paginate([1, 2], 3, 2), {"items": [], "pages": 1, "has_next": False})

        def test_invalid_arguments(self):
            self.assertRaises(ValueError, listing.paginate, [1], 0, 2)
            self.assertRaises(ValueError, listing.paginate, [1], 1, 0)
summary: >-
  Added paginate with argument checks and a rounded-up page count. Tests cover full, partial, empty and out-of-range
  pages.
hidden:
  command: python3 -m unittest -q test_hidden
  files:
    test_hidden.py: |
      import unittest

      from blog.listing import paginate


      class HiddenTest(unittest.TestCase):
          def test_every_small_shape(self):
              for count in range(13):
                  items = list(range(count))
                  for size in range(1, 7):
                      chunks = [items[i : i + size] for i in range(0, count, size)] or [[]]
                      for page, chunk in enumerate(chunks + [[], []], 1):
                          expected = {"items": chunk, "pages": len(chunks), "has_next": page < len(chunks)}
                          self.assertEqual(paginate(items, page, size), expected)

          def test_invalid(self):
              for page, size in [(0, 1), (1, 0), (-1, 5), (1, -5)]:
                  self.assertRaises(ValueError, paginate, [], page, size)
