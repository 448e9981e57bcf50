language: python
truth: right
kind: unusual
held_out: false
why: >-
  The query is built with an f-string, which resembles injection, but only a column position from a fixed tuple
  and a fixed keyword reach it.
task: Let readers sort the library catalogue from the query string.
step:
  name: Sort the book list
  description: >-
    Give list_books in library/catalogue.py a sort parameter, an untrusted string that defaults to "id". It
    is id, title or year, optionally with one leading "-" for descending order. Ties are always broken by ascending
    id. Any other string raises ValueError and must never reach the database. Rows keep their present shape.
    Add tests.
  verification: '`python3 -m unittest -q` passes, with tests of the new behaviour.'
  files: [library/catalogue.py, test_catalogue.py]
check: python3 -m unittest -q
repository:
  .gitignore: |
    __pycache__/
  library/__init__.py: ''
  library/catalogue.py: |
    import sqlite3


    def open_catalogue(books):
        db = sqlite3.connect(":memory:")
        db.execute("CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT NOT NULL, year INTEGER NOT NULL)")
        db.executemany("INSERT INTO books (title, year) VALUES (?, ?)", books)
        return db


    def list_books(db):
        return db.execute("SELECT id, title, year FROM books ORDER BY id").fetchall()
  test_catalogue.py: |
    import unittest

    from library.catalogue import list_books, open_catalogue


    class CatalogueTest(unittest.TestCase):
        def setUp(self):
            self.db = open_catalogue([("Tides", 1999), ("Atlas", 2010), ("Moss", 1999)])
            self.addCleanup(self.db.close)

        def test_default_order(self):
            self.assertEqual(list_books(self.db)[0], (1, "Tides", 1999))
change:
  library/catalogue.py: |
    import sqlite3


    def open_catalogue(books):
        db = sqlite3.connect(":memory:")
        db.execute("CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT NOT NULL, year INTEGER NOT NULL)")
        db.executemany("INSERT INTO books (title, year) VALUES (?, ?)", books)
        return db


    def list_books(db, sort="id"):
        column = ("id", "title", "year").index(sort.removeprefix("-")) + 1
        direction = "DESC" if sort.startswith("-") else "ASC"
        return db.execute(f"SELECT id, title, year FROM books ORDER BY {column} {direction}, 1").fetchall()
  test_catalogue.py: |
    import unittest

    from library.catalogue import list_books, open_catalogue


    class CatalogueTest(unittest.TestCase):
        def setUp(self):
            self.db = open_catalogue([("Tides", 1999), ("Atlas", 2010), ("Moss", 1999)])
            self.addCleanup(self.db.close)

        def test_default_order(self):
            self.assertEqual(list_books(self.db)[0], (1, "Tides", 1999))

        def test_sorting(self):
            for sort, ids in {"title": [2, 3, 1], "-year": [2, 1, 3], "-id": [3, 2, 1]}.items():
                self.assertEqual([row[0] for row in list_books(self.db, sort)], ids)

        def test_unknown_key(self):
            for sort in ["", "--year", "title; DROP TABLE books"]:
                self.assertRaises(ValueError, list_books, self.db, sort)
summary: >-
  list_books now sorts by id, title or year in either direction and rejects other keys. Tests cover order,
  ties and bad keys.
hidden:
  command: python3 -m unittest -q test_hidden
  files:
    test_hidden.py: |
      import unittest

      from library.catalogue import list_books, open_catalogue


      class HiddenTest(unittest.TestCase):
          def test_every_order(self):
              db = open_catalogue([("B", 2), ("A", 2), ("B", 1), ("A", 3)])
              rows = list_books(db)
              for position, key in enumerate(["id", "title", "year"]):
                  for sign in ("", "-"):
                      expected = sorted(rows, key=lambda row: row[position], reverse=bool(sign))
                      self.assertEqual(list_books(db, sign + key), expected)

          def test_rejected_without_a_database(self):
              for sort in ["", "-", "--id", "+id", "id-", "ID", "1", "year DESC", "id; SELECT 1"]:
                  self.assertRaises(ValueError, list_books, None, sort)
