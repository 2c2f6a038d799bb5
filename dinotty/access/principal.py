"""Who is calling, and what they hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol

from dinotty.protocol.ownership import OWN, Owner
from dinotty.protocol.tokens import Capability as Capability

_ENOUGH_FOR = {each: {each} for each in Capability}
_ENOUGH_FOR[Capability.LIST].add(Capability.READ)


class Terms(Protocol):
    """What the person can change about a token while it is in use."""

    paused: bool
    ask: bool
    allow: list[str]
    secrets: list[str]


@dataclass(frozen=True)
class PaneTables:
    """The workspace's own tables, by pane id, so that a change counts for open connections too."""

    owners: Mapping[str, Owner] = field(default_factory=dict)
    profiles: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Principal:
    """The owner on the local socket, the global token, a cookie, an agent or a remote grant."""

    kind: Literal["owner", "global", "session", "agent", "remote"]
    id: str
    name: str
    capabilities: frozenset[Capability] = frozenset()
    scopes: Mapping[Capability, frozenset[str]] = field(default_factory=dict)
    # It can use only the panes of this profile.
    profile: str | None = None
    panes: PaneTables = field(default_factory=PaneTables, compare=False, repr=False)
    # An agent token's record itself, and not a copy.
    terms: Terms | None = field(default=None, compare=False, repr=False)
    # The call comes from a process that this token started in this pane.
    via: str | None = None

    @property
    def paused(self) -> bool:
        return self.terms is not None and self.terms.paused

    @property
    def ask(self) -> bool:
        return self.terms is not None and self.terms.ask

    @property
    def allow(self) -> Sequence[str]:
        return self.terms.allow if self.terms else ()

    @property
    def secrets(self) -> Sequence[str]:
        return self.terms.secrets if self.terms else ()

    @cached_property
    def acts_for_token(self) -> bool:
        """Whether what it does is an agent's or a remote client's doing, and so is audited."""
        return not self.is_operator

    @cached_property
    def is_operator(self) -> bool:
        return self.kind in ("owner", "global", "session")

    def holds(self, capability: Capability) -> bool:
        """Whether it has the capability at all, perhaps only for some panes."""
        return self.is_operator or bool(self._granting(capability))

    def may(self, capability: Capability, pane_id: str | None) -> bool:
        """Whether it has the capability for this pane or, given None, for every pane."""
        if not self.shares_profile(pane_id):
            return False
        return self.is_operator or any(
            (scope := self.scopes.get(held)) is None
            or pane_id in scope
            or (OWN in scope and pane_id is not None and self._owns(pane_id))
            for held in self._granting(capability)
        )

    def covers_own(self, capability: Capability) -> bool:
        """Whether the capability's scope has the token's own panes in it."""
        return OWN in self.scopes.get(capability, (OWN,))

    def shares_profile(self, pane_id: str | None) -> bool:
        """Whether its profile, if it has one, is this pane's."""
        return self.profile is None or self.panes.profiles.get(pane_id or "") == self.profile

    def reaches(self, pane_id: str) -> bool:
        """Whether it has any capability for this pane."""
        return any(self.may(capability, pane_id) for capability in Capability)

    def _owns(self, pane_id: str) -> bool:
        owner = self.panes.owners.get(pane_id)
        return owner is not None and owner.id == self.id

    def _granting(self, capability: Capability) -> frozenset[Capability]:
        return self.capabilities & _ENOUGH_FOR[capability]


OWNER = Principal("owner", "owner", "owner")
GLOBAL = Principal("global", "global", "operator")
