import random

import pytest

from sadd.rules.excerpts import LONGEST_WHOLE, Place, choose, places_in

TEXT = "".join(f"line {number}\n" for number in range(1, 101))


@pytest.mark.parametrize(
    "said",
    [
        "src/a b.py:10-20",
        "`src/a b.py:10-20` — the pattern",
        "`src/a b.py`:10–20",
        "src/a b.py: 10-20",
        "src/a b.py#L10-L20",
        "src/a b.py (lines 10 to 20)",
        "src/a b.py:20-10 (a test)",
        "src/a b.py：10〜20",
    ],
)
def test_a_citation_as_models_write_it(said):
    assert list(places_in([said])) == [Place("src/a b.py", 10, 20)]


def test_several_ranges_one_line_and_a_whole_file():
    found = places_in(["a.py:1-5, 30-40", "b.py:50", "`c.py` — helpers", "d.py::f", "e-f.py"])
    assert list(found) == [
        *(Place("a.py", 1, 5), Place("a.py", 30, 40), Place("b.py", 40, 60)),
        *(Place("c.py"), Place("d.py::f"), Place("d.py"), Place("e-f.py")),
    ]


def test_odd_names_and_two_files_in_one_citation():
    found = places_in(["adr#12.md:1-1", "01 - intro.md", "a.rst:1-2, `b.ini:3-4`"])
    assert list(found) == [
        *(Place("adr#12.md", 1, 1), Place("01 - intro.md"), Place("01")),
        *(Place("a.rst", 1, 2), Place("b.ini", 3, 4)),
    ]


def test_overlapping_places_are_quoted_once_and_the_earlier_file_gets_the_room():
    places = [Place("b", 3, 5), Place("a", 1, 90), Place("b", 1, 3), Place("b"), Place("a", 99, 400)]
    chosen = choose(places, {}, {"a": TEXT, "b": TEXT}, 100)
    assert [(it.place, it.text) for it in chosen] == [
        (Place("b", 1, 5), "line 1\nline 2\nline 3\nline 4\nline 5\n"),
        (Place("a", 1, 90), None),
        (Place("a", 99, 100), "line 99\nline 100\n"),
    ]


def test_only_a_short_file_is_quoted_whole():
    texts = {"short": TEXT, "long": "x" * (LONGEST_WHOLE + 1)}
    assert [it.text for it in choose([Place("long"), Place("short")], {}, texts, 10**6)] == [None, TEXT]


@pytest.mark.parametrize("seed", range(200))
def test_cited_lines_that_survive_an_earlier_step_are_still_quoted(seed):
    chance, lines = random.Random(seed), TEXT.splitlines(keepends=True)
    first = chance.randint(1, 90)
    last = chance.randint(first, 100)
    cited = lines[first - 1 : last]
    for edit in range(chance.randint(0, 5)):
        at = chance.randint(0, len(lines))
        lines[at : at + chance.randint(0, 4)] = [f"new {edit} {n}\n" for n in range(chance.randint(0, 6))]
    chosen = choose([Place("a", first, last)], {"a": TEXT}, {"a": "".join(lines)}, 10**6)
    left = [line for line in lines if line in cited]
    if left:
        (it,) = chosen
        assert it.text == "".join(lines[it.place.first - 1 : it.place.last])
        assert [line for line in it.text.splitlines(keepends=True) if line.startswith("line")] == left


@pytest.mark.parametrize("seed", range(50))
def test_no_citation_breaks_the_reader(seed):
    chance = random.Random(seed)
    pieces = ["a", ":", "-", "0", "7", "99999999999", "`", " ", "#L", ",", "(", "\n", "行", ".."]
    said = ["".join(chance.choices(pieces, k=chance.randint(0, 9))) for _ in range(20)]
    for it in choose(list(places_in(said)), {}, {"a": TEXT}, 10**6):
        assert it.text and it.text in TEXT
