"""One run's dealings with GitHub, from finding the change to posting its review."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from council_gate.config.load import CONFIG_NAMES
from council_gate.config.settings import RepoConfig, Settings
from council_gate.domain.case import Override, Stop
from council_gate.domain.change import Base, Submission
from council_gate.domain.errors import GateError
from council_gate.domain.record import History, Record
from council_gate.domain.review import Recourse, Review
from council_gate.github import access, events, holds, overrides
from council_gate.github.address import own_repository, parse_pull
from council_gate.github.blobs import BaseFiles
from council_gate.github.changes import fetch_change
from council_gate.github.client import Client
from council_gate.github.commands import Rejection
from council_gate.github.events import Ambiguous, Target
from council_gate.github.history import PullHistory
from council_gate.github.linked import described
from council_gate.github.payloads import Pull, PullReview
from council_gate.github.people import People
from council_gate.github.posting import Poster
from council_gate.github.publisher import Publisher
from council_gate.github.reader import ConversationReader
from council_gate.github.repository import Repo
from council_gate.github.status import StatusPlace

USUAL_POLICY = (*CONFIG_NAMES, *RepoConfig().guidelines, ".gitattributes")


class GitHubForge:
    """The app's Forge. `checkout` reads two commits from a local clone, if it has them."""

    _reader: ConversationReader
    """Set with the target."""

    def __init__(
        self,
        settings: Settings,
        env: Mapping[str, str],
        checkout: Callable[[str, str], Submission | None],
        remote: Callable[[], str],
        secret: Callable[[], str],
    ) -> None:
        self._pr, self._key, self._env = settings.pr, settings.comment_key, env
        self._checkout, self._remote, self._secret = checkout, remote, secret
        self._under_actions = env.get("GITHUB_ACTIONS") == "true"
        self._posts = self._under_actions if settings.post is None else settings.post
        follows_a_run = env.get("GITHUB_EVENT_NAME") == "workflow_run" and not settings.pr
        sets_status = settings.status or (follows_a_run and self._posts)
        self._publisher = Publisher(self._key, env, sets_status)
        self._target: Target | None = None
        self._pull_history: PullHistory | None = None
        self._history_given = False
        self._stale = False
        """Models have been asked since the conversation was read."""
        self._confirmed = False
        self._can_sign = False
        self._held: Stop | None = None
        self._refused_overrides: list[Rejection] = []

    def load(self) -> Submission:
        target = self._open()
        pull = target.pull or target.queued
        with ThreadPoolExecutor(1) as pool:
            linked = pool.submit(described, target.repo, pull) if pull else None
            found = self._submission(target)
        description, notes = linked.result() if linked else ("", [])
        about = {
            "label": target.label,
            "title": pull.title if pull else "",
            "description": description,
            "head_sha": target.head,
            "notes": (*found.change.notes, *filter(None, [target.note]), *notes),
        }
        repository = target.repo.client.host.qualified(target.repo.name)
        return found._replace(change=found.change.model_copy(update=about), repository=repository)

    def base(self) -> Base | None:
        target = self._target
        if not target or not target.policy:
            return None
        return BaseFiles(target.repo, target.policy, target.head)

    def override(self, settings: Settings) -> Override | None:
        target, self._refused_overrides = self._target, []
        if not target or target.base == target.head:
            return None
        people = self._reader.people
        with self._publisher.noting("No override could be looked for", "pull-requests: read"):
            for attempt in overrides.attempts(target, settings.overrides, people, self._reviews):
                if isinstance(attempt, Override):
                    return attempt
                self._refused_overrides.append(attempt)
        return None

    def history(self, settings: Settings) -> History:
        if not self._pull_history:
            return History()
        if self._history_given:
            self._read_again(self._pull_history)
        self._history_given = True
        return self._pull_history.history(settings, self._posts)

    def hold(self, settings: Settings) -> Stop | None:
        pull = self._pull
        if not pull or not self._under_actions:
            return None
        if self._too_late():
            self._held = holds.CLOSED
        elif pull.draft and not settings.drafts:
            self._held = holds.DRAFT
        else:
            self._held = holds.OUTSIDER if self._started_by_an_outsider() else None
        return self._held

    def recourse(self, settings: Settings) -> Recourse:
        if not self._pull or not self._posts or self._too_late():
            return Recourse()
        return Recourse(
            place="pull_request",
            overrides=settings.overrides,
            self_dismiss=settings.self_dismiss,
            posted=not self._publisher.summary_refused,
            signed=self._can_sign,
            listens=bool(settings.status) and self._under_actions,
            from_fork=self._pull.from_fork,
            gate="" if self._key == "default" else self._key,
        )

    def begin(self, settings: Settings) -> None:
        self._stale, self._confirmed = True, False
        # An earlier success must not stand while this run decides.
        self._publisher.set_statuses(None)

    def no_key_advice(self) -> str:
        return access.no_key_advice(self._pull, self._env)

    def confirm_head(self) -> None:
        target = self._target
        if target and target.pull and not self._confirmed:
            events.confirm_unmoved(target.pull, target.repo.pull(target.pull.number))
        self._confirmed = True

    def publish(self, review: Review, record: Record | None, settings: Settings) -> tuple[str, ...]:
        for rejection in self._refused_overrides:
            self._publisher.note(rejection.why)
        if (self._posts or self._publisher.sets_status) and not self._too_late():
            with self._publisher.noting("Nothing was posted", "pull-requests: read"):
                self.confirm_head()
                self._post(review, record)
        return self._publisher.notes

    @property
    def _pull(self) -> Pull | None:
        return self._target.pull if self._target else None

    def _open(self) -> Target:
        """Finds the target, and starts to read its conversation."""
        target = self._locate()
        if target.status:
            self._publisher.statuses = [(target.repo, target.status)]
        people = People(target.repo, bot_is_us=self._under_actions or not self._posts)
        secret = self._secret()
        self._can_sign = bool(secret)
        self._reader = ConversationReader(target.repo, people, self._key, secret)
        self._target, self._publisher.pull = target, target.pull
        if pull := target.pull or target.queued:
            self._pull_history = PullHistory(self._reader, pull, queued=not target.pull)
        return target

    def _locate(self) -> Target:
        client = Client(self._env)
        if self._pr:
            name, number = parse_pull(self._pr, self._env, self._remote)
            repo = Repo(client, name)
            return events.pull_target(repo, repo.pull(number))
        repo = Repo(client, own_repository(self._env, self._remote))
        try:
            return events.event_target(repo, self._env, self._publisher.sets_status)
        except Ambiguous as error:
            self._publisher.statuses = [(repo, StatusPlace.of(pull)) for pull in error.pulls]
            raise

    def _submission(self, target: Target) -> Submission:
        found = None
        if target.base and not target.rewritten:
            found = self._checkout(target.base, target.head)
        if found and target.policy != target.base:
            return found._replace(base=self.base())
        return found or self._fetch(target)

    def _fetch(self, target: Target) -> Submission:
        base, archive = self.base(), target.repo.archive(target.head)
        if target.new_code:
            archive.fetch_ahead()
        with ThreadPoolExecutor(2) as pool:
            # These are needed next. If one fails, the read that needs it asks again and reports it.
            pool.submit(target.repo.folder, target.head)
            if base:
                pool.submit(base.read, USUAL_POLICY)
            found = fetch_change(target)
        return found._replace(base=base, head=archive)

    def _reviews(self, pull: Pull) -> Sequence[PullReview]:
        if self._pull_history:
            # An override must be possible even where the comments cannot be read.
            with suppress(GateError):
                return self._pull_history.fetched.reviews
        return self._reader.reviews(pull)

    def _read_again(self, pull_history: PullHistory) -> None:
        pull_history.refresh()
        self._stale = False
        self._confirmed = pull_history.fetched.pull.position == pull_history.talk.pull.position

    def _too_late(self) -> bool:
        """A closed pull request keeps the record that it was closed with, unless --pr names it."""
        pull = self._pull
        return pull is not None and pull.state != "open" and not self._pr

    def _started_by_an_outsider(self) -> bool:
        if self._pull_history and self._pull_history.commands.review_wanted:
            return False
        login = events.commenter(self._env, self._publisher.sets_status)
        return login is not None and not self._reader.people.can_write(login)

    def _post(self, review: Review, record: Record | None) -> None:
        poster = self._poster()
        if poster and self._pull_history:
            to_answer = self._pull_history.commands.to_answer(record)
            self._publisher.answer(poster, [*to_answer, *self._refused_overrides])
        if self._held is holds.OUTSIDER and review.reason == holds.OUTSIDER.reason:
            return  # Or anyone's comment could take a verdict away.
        self._publisher.give_verdict(None if review.reason == "draft" else poster, review, record)

    def _poster(self) -> Poster | None:
        target, pull_history = self._target, self._pull_history
        if self._posts and target and target.pull and pull_history:
            with self._publisher.noting("No comment was posted", "pull-requests: read"):
                if self._stale:
                    self._read_again(pull_history)
                return Poster(target.repo, pull_history.talk, pull_history.commands.requests)
        return None
