import random

import pytest

from sadd.rules.context import IN_TOTAL, PER_STEP, Entry, carry, words


def entry(number, size):
    return Entry(number, f"Step {number}: link", [f"item{number} " + "word " * 8] * size)


def test_two_characters_make_a_word_in_scripts_without_spaces():
    assert words("割引を適用する now") == 5


def test_an_item_too_long_to_fit_is_dropped_whole():
    text = carry([Entry(1, "Step 1: link", ["first", "long " * 250, "last"])], (), "index")
    assert text == "Step 1: link\n- first\n- last"


def test_the_oldest_shrinks_first_and_a_dependency_last():
    text = carry([entry(number, 30) for number in range(1, 5)], {1}, "index")
    assert [f"item{number}" in text for number in range(1, 5)] == [True, False, False, True]
    assert "Step 2: link" in text


@pytest.mark.parametrize("seed", range(20))
def test_both_budgets_always_hold(seed):
    chance = random.Random(seed)
    entries = [entry(number, chance.randrange(40)) for number in range(1, chance.randrange(2, 250))]
    depends = {it.number for it in entries if chance.random() < chance.random()}
    text = carry(entries, depends, "the index")
    assert words(text) <= IN_TOTAL
    assert all(words("Step " + part) <= PER_STEP for part in text.split("Step ")[1:])
    assert all(it.title in text for it in entries) or text.startswith("the index")
