import random
import re

import pytest

from council_gate.redaction.word_search import WordSearch


@pytest.mark.parametrize("size", [0, 50, 140_000])
def test_every_place_of_every_word_is_found_once_and_in_order(size):
    words = [b"a", b"ab", b"bab", b"aabba"]
    data = bytes(random.Random(size).choices(b"ab", k=size))
    places = [(at.start(), word) for word in words for at in re.finditer(b"(?=%s)" % word, data)]
    assert list(WordSearch(words).places(data)) == sorted(places)
