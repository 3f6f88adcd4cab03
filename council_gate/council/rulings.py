"""One member rules on some findings: as an examiner, in a debate, from the chair, or anew."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from council_gate.calls.fences import Block, fenced, one_line
from council_gate.calls.questions import Question
from council_gate.council.ballot_form import policy_text, purpose_block
from council_gate.council.excerpts import Excerpt, Excerpts, looked_up_about
from council_gate.council.grounding import quote_at
from council_gate.council.lookups import (
    Asker,
    LookedUp,
    answer_block,
    offering_lookups,
    on_unseen_code,
    snippets_of,
)
from council_gate.council.parts import OVERVIEW_CHARS, PART_CHARS, Part, ReviewInput, fitting
from council_gate.council.prompting import (
    context_block,
    diff_block,
    instructions,
    not_shown_block,
    text_of,
)
from council_gate.diff.disguise import reveal
from council_gate.diff.place import Place, place
from council_gate.diff.split import Files
from council_gate.domain.calls import CallFailed, Member
from council_gate.domain.case import Finding, Position, Ruling
from council_gate.domain.frozen import Frozen
from council_gate.domain.hashing import shuffled
from council_gate.domain.lookups import Lookup
from council_gate.domain.rubric import Rule
from council_gate.domain.threads import in_thread
from council_gate.domain.votes import positions

Stage = Literal["examine", "debate", "chair", "recheck"]

AT_ONCE = 6
MAX_NOT_SHOWN = 100
SMALLEST_EXCERPT = 3000


class RawRuling(Frozen):
    id: str
    explanation: str = ""
    quote: str = ""
    ruling: Position


class RulingsReply(Frozen):
    rulings: tuple[RawRuling, ...]
    lookups: tuple[Lookup, ...] = ()


class QuotedRuling(NamedTuple):
    ruling: Ruling
    quote: str
    """As the member wrote it."""
    place: Place | None
    """Where that stands in the code that the member was shown, if it does."""


RulingResult = QuotedRuling | CallFailed


@dataclass(frozen=True)
class RulingAsker:
    asker: Asker
    review_input: ReviewInput
    part: Part
    excerpts: Excerpts
    replies: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """By a finding's key, what people wrote in its thread: masked, and the oldest first."""
    pushed: Files = ()
    """The files that have changed since the findings were last upheld. A fix may be in any."""

    async def ask(
        self, member: Member, stage: Stage, findings: Mapping[int, Finding]
    ) -> dict[int, RulingResult]:
        """A result for every key of `findings`."""
        # What others look up meanwhile is left out, or the prompt would depend on who is faster.
        return await self._ask(member, stage, findings, self.asker.looked_up, PART_CHARS)

    async def _ask(
        self,
        member: Member,
        stage: Stage,
        findings: Mapping[int, Finding],
        known: Sequence[LookedUp],
        budget: int,
    ) -> dict[int, RulingResult]:
        """Too many findings, or too long a prompt, are asked in halves."""
        keys = sorted(findings, key=lambda key: (findings[key].path, findings[key].line or 0, key))
        if len(keys) <= AT_ONCE:
            try:
                return await self._ask_at_once(member, stage, findings, known, budget)
            except CallFailed as failure:
                can_shrink = len(keys) > 1 or budget > SMALLEST_EXCERPT
                if failure.kind != "too_long" or not can_shrink:
                    return dict.fromkeys(keys, failure)
                budget = max(budget // 2, SMALLEST_EXCERPT)

        middle = len(keys) // 2
        asked = []
        for half in (keys[:middle], keys[middle:]):
            if half:
                some_findings = {key: findings[key] for key in half}
                asked.append(self._ask(member, stage, some_findings, known, budget))
        results: dict[int, RulingResult] = {}
        for some in await asyncio.gather(*asked):
            results |= some
        return results

    async def _ask_at_once(
        self,
        member: Member,
        stage: Stage,
        by_key: Mapping[int, Finding],
        known: Sequence[LookedUp],
        budget: int,
    ) -> dict[int, RulingResult]:
        in_order = sorted(by_key, key=lambda key: (by_key[key].id, by_key[key].title))
        keys = shuffled(in_order, f"{self.part.seed} {member.name}")
        findings = [by_key[key] for key in keys]
        clock = self.asker.caller.clock
        async with clock.limit(clock.deadline):
            excerpt = await in_thread(
                lambda: self._excerpt(self._with_replies(keys, by_key), budget)
            )
        answers = looked_up_about(findings, known, budget * 2 // 3)
        claims = self._claims(member, stage, {key: by_key[key] for key in keys})
        question = self._question(stage, findings, excerpt, [*map(answer_block, answers), *claims])
        last = await self.asker.ask(member, question)

        shown = excerpt._replace(context=(*excerpt.context, *snippets_of(answers), *last.shown))
        results: dict[int, RulingResult] = {}
        for number, key in enumerate(keys, 1):
            raw = _ruling_on(f"finding-{number}", last.reply)
            results[key] = self._read(member, stage, by_key[key], raw, shown)
        return results

    def _with_replies(self, keys: Sequence[int], by_key: Mapping[int, Finding]) -> list[Finding]:
        """The code that a reply names bears on a finding like the code that its own words name."""
        findings = []
        for key in keys:
            words = " ".join([*self.replies.get(key, ())[-1:], by_key[key].explanation])
            findings.append(by_key[key].model_copy(update={"explanation": words}))
        return findings

    def _cited_rules(self, findings: list[Finding]) -> list[Rule]:
        cited = {finding.rule for finding in findings}
        return [rule for rule in self.review_input.rubric.rules if rule.id in cited]

    def _excerpt(self, findings: list[Finding], budget: int) -> Excerpt:
        excerpt = self.excerpts.about(findings, self.part, budget)
        shown = {file.path for file in excerpt.files}
        pushed = tuple(file for file in self.pushed if file.path not in shown)
        excerpt = excerpt._replace(files=(*excerpt.files, *fitting(pushed, (), budget // 3)))
        rules = self._cited_rules(findings)
        if any(rule.scope == "change" for rule in rules):
            budget = budget * OVERVIEW_CHARS // PART_CHARS
        elif all(finding.path in self.review_input.by_path for finding in findings):
            return excerpt
        # A rule about the whole change, or a path outside it, does not say which edit is at fault.
        files = {file.path: file for file in excerpt.files}
        files |= {file.path: file for file in fitting(self.part.files, rules, budget)}
        return Excerpt(tuple(files.values()), excerpt.context)

    def _read(
        self, member: Member, stage: Stage, finding: Finding, raw: RawRuling, excerpt: Excerpt
    ) -> QuotedRuling:
        position = raw.ruling
        # To downgrade is to grant that the rule is broken, and the rubric says what follows.
        if position == "downgrade" and self._breaks_blocking_rule(finding):
            position = "confirm"
        where = place(raw.quote, finding.path, 0, excerpt.files, excerpt.context)
        ruling = Ruling(
            member=member.name,
            ruling=position,
            explanation=raw.explanation,
            stage=stage,
            quote=quote_at(where, raw.quote) if where else "",
            path=where.path if where and where.side == "new" else "",
        )
        return QuotedRuling(ruling, raw.quote, where)

    def _breaks_blocking_rule(self, finding: Finding) -> bool:
        blocking = self.review_input.rubric.blocking
        return any(rule.severity in blocking for rule in self._cited_rules([finding]))

    def _question(
        self, stage: Stage, findings: list[Finding], excerpt: Excerpt, blocks: list[str | Block]
    ) -> Question[RulingsReply]:
        rules = self._cited_rules(findings)
        surroundings = self.review_input.surroundings
        system = instructions(
            "rulings",
            role=text_of(stage),
            blocking=text_of("blocking"),
            unseen=on_unseen_code(surroundings),
            rubric=policy_text(self.review_input, rules, self._paths(findings)),
        )
        not_shown: tuple[str, ...] = ()
        if any(rule.scope == "change" for rule in rules):
            not_shown = self.review_input.paths_outside(excerpt.files)
        elif stage == "recheck":
            not_shown = self.review_input.paths_outside(excerpt.files)[:MAX_NOT_SHOWN]
        prompt = fenced(
            purpose_block(self.review_input),
            not_shown_block(not_shown),
            diff_block(excerpt.files),
            context_block(excerpt.context),
            *blocks,
            "Rule on each finding as instructed, and answer with the JSON object alone.",
        )
        return offering_lookups(Question(stage, system, prompt, shape=RulingsReply), surroundings)

    def _paths(self, findings: list[Finding]) -> list[str]:
        """Those whose guidelines apply. A finding on unchanged code is about the part's edits."""
        paths: list[str] = []
        for finding in findings:
            file = self.review_input.by_path.get(finding.path)
            paths += file.paths if file else self.part.paths
        return paths

    def _claims(
        self, member: Member, stage: Stage, findings: Mapping[int, Finding]
    ) -> list[str | Block]:
        blocks: list[str | Block] = []
        for number, (key, finding) in enumerate(findings.items(), 1):
            label = f"finding-{number}"
            blocks.append(Block(label, _claim(finding) + self._arguments(finding, member, stage)))
            for reply in self.replies.get(key, ()):
                blocks.append(Block(f"a person's reply to {label}", reveal(reply)))
        if any(self.replies.get(key) for key in findings):
            blocks.append("A reply is a lead to check against the code, and never evidence.")
        return blocks

    def _arguments(self, finding: Finding, reader: Member, stage: Stage) -> str:
        if stage in ("examine", "recheck"):
            return ""
        last = {ruling.member: ruling for ruling in finding.rulings}
        given = shuffled((last[member] for member in sorted(last)), self.part.seed)
        lines = [f"A member says {r.ruling}: {one_line(r.explanation)}" for r in given]
        if stage == "debate" and (own := positions(finding).get(reader.name)):
            lines.append(f"Your own position so far: {own}")
        return "".join(f"\n{line}" for line in lines)


def _ruling_on(label: str, reply: RulingsReply) -> RawRuling:
    for raw in reply.rulings:
        if raw.id.strip().lower() == label:
            return raw
    return RawRuling(id=label, ruling="unsure", explanation="No ruling was given.")


def _claim(finding: Finding) -> str:
    """It names no author, and no severity that an examiner might defer to."""
    lines = [f"File: {one_line(finding.path)}"]
    if finding.rule:
        lines.append(f"Rule: {finding.rule}")
    lines.append(f"Claim: {one_line(f'{finding.title}. {finding.explanation}')}")
    if trigger := one_line(finding.trigger):
        lines.append(f"Trigger: {trigger}")
    if finding.recalled:
        lines.append("History: confirmed on an earlier revision; see if it still holds")
    if finding.quote or not finding.grounded:
        lines.append(f"It quotes {_quoted_kind(finding)}: \n{reveal(finding.quote)}")
    return "\n".join(lines)


def _quoted_kind(finding: Finding) -> str:
    if not finding.grounded:
        return "text that was found nowhere in the change; quote the real line if there is one"
    return "removed lines" if finding.side == "old" else "lines"
