"""A stretch of text, and the secrets in it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from council_gate.domain.masks import MASK_PATTERN, holds_mask
from council_gate.redaction.guesses import guesses
from council_gate.redaction.hits import Hit, Scan, merged
from council_gate.redaction.known import Known
from council_gate.redaction.masks import with_masks
from council_gate.redaction.names import Tells
from council_gate.redaction.places import Places, syntax_of
from council_gate.redaction.private_keys import may_hold_a_key, private_keys
from council_gate.redaction.ruby_tags import may_be_ruby
from council_gate.redaction.secret_files import every_value
from council_gate.redaction.templates import code_in_templates
from council_gate.redaction.values import is_name, is_random, is_secret


def may_hold_a_secret(text: str, scan: Scan, path: str) -> bool:
    """If not, no passage of this text holds one."""
    if may_hold_a_key(text) or any(every_value(path, text)):
        return True
    return any(guesses(text, syntax_of(path))) or any(scan(text))


class Passage:
    """With no path it is prose. `from_top` says that it starts where its file does."""

    def __init__(self, text: str, path: str = "", from_top: bool = True) -> None:
        self.text, self._path, self._from_top = text, path, from_top
        self.hits: list[Hit] = []
        """In order, and apart."""

    def search(self, scan: Scan) -> None:
        text, path = self.text, self._path
        hits = [hit for hit in guesses(text, syntax_of(path)) if self._holds(hit)]
        for hit in scan(text):
            if hit.certain or self._holds(hit):
                hits.append(hit)
            elif is_random(self.value(hit)):
                hits.append(hit._replace(in_code=True))
        hits = [*map(self._doubted_in_a_template, hits), *every_value(path, text, self._from_top)]
        if hits and syntax_of(path).family == "settings":
            hits = list(map(self._doubted_as_ruby, hits))
        for hit in private_keys(text, path, self._from_top):
            hits.append(hit._replace(in_code=not (hit.certain or self._holds(hit))))
        self.hits = merged(self._outside_masks(hits))

    def value(self, hit: Hit) -> str:
        return self.text[hit.start : hit.end]

    def found(self) -> Iterator[tuple[str, Hit]]:
        return ((self.value(hit), hit) for hit in self.hits)

    def telling_values(self) -> dict[str, str]:
        """The kind of each secret that could be nothing else: not a word, a version or a path."""
        kinds = {}
        for value, hit in self.found():
            is_telling = is_secret(value, Tells.KEY) and not is_name(value)
            if hit.certain or (is_telling and hit.kind != "key-material"):
                kinds[value] = hit.kind
        return kinds

    def without_secrets(self) -> str:
        return with_masks(self.text, self.hits, defaultdict(str))

    def look_for(self, learnt: Known, own_keys: Known) -> None:
        """Anyone can plant a value to be learnt, so that one is masked only where no code is."""
        again = learnt.find(self.text)
        more = [hit for hit in again if self._places.hold_a_value(hit.start, hit.end)]
        more += own_keys.find(self.text)
        if more:
            self.hits = merged([*self.hits, *more])

    @cached_property
    def _places(self) -> Places:
        return Places(self.text, syntax_of(self._path), self._from_top)

    def _holds(self, hit: Hit) -> bool:
        return self._places.hold(hit.start, hit.end)

    @cached_property
    def _template_code(self) -> set[int]:
        is_a_template = self._path.lower().endswith((".erb", ".ejs", ".j2", ".tpl", ".tmpl"))
        if is_a_template or syntax_of(self._path).family == "settings":
            return code_in_templates(self.text)
        return set()

    def _doubted_in_a_template(self, hit: Hit) -> Hit:
        is_apart = hit.certain or self._template_code.isdisjoint(range(hit.start, hit.end))
        return hit if is_apart else hit._replace(in_code=True)

    def _doubted_as_ruby(self, hit: Hit) -> Hit:
        is_ruby = not hit.certain and may_be_ruby(hit, self.text, self._path, self._from_top)
        return hit._replace(in_code=True) if is_ruby else hit

    def _outside_masks(self, hits: list[Hit]) -> list[Hit]:
        """A reply quotes the masks that it was shown, and they must stay as they are."""
        if not hits or not holds_mask(self.text):
            return hits
        taken = {at for mask in re.finditer(MASK_PATTERN, self.text) for at in range(*mask.span())}
        return [hit for hit in hits if hit.certain or hit.start not in taken]
