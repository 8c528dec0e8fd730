"""The customers of one simulator: a domain's concerns, with a profile's numbers."""

from __future__ import annotations

from poc import BadInput
from poc.errors import Unknown
from poc_sales.customer.profile import Profile
from poc_sales.customer.tuning import TUNING
from poc_sales.domains.definition import CUT, INSTALMENTS, SALES, Definition

_RAISES_LIMIT = ("quality", "value", "competitor", "need", "trust")  # roles
_SAME_ROLE = 0.5
"""The credit for answering another concern that has the same role."""


class Population:
    def __init__(self, domain: Definition, profile: Profile) -> None:
        self.domain, self.profile, self.roles = domain, profile, domain.roles
        self.credits = {name: self._credits(name) for name in self.roles}
        """For each concern on the table, what each answer is worth."""
        self.raises_limit = {
            INSTALMENTS,
            *(name for name, role in self.roles.items() if role in _RAISES_LIMIT),
        }
        self.too_many = min(TUNING.answering.too_many, max(3, len(self.roles) - 1))
        """A message that answers this many concerns at once answers none."""
        fitted = profile.concerns
        self.count = fitted.count if fitted else domain.concerns_each
        anyone = {name: float(concern.anyone) for name, concern in domain.held.items()}
        self.shares = self._by_concern("share", fitted.share, 0.0) if fitted else anyone
        self.weights = self._by_concern("weight", fitted.weight, 1.0) if fitted else {}

    def _credits(self, name: str) -> dict[str, float]:
        role = self.roles[name]
        by_role = TUNING.roles[role] | {role: _SAME_ROLE} if role else {}
        related = {other: by_role[its] for other, its in self.roles.items() if its and its in by_role}
        offers = {offer: by_role[offer] for offer in (CUT, INSTALMENTS) if offer in by_role}
        return related | offers | self.domain.held[name].also | {name: 1.0}

    def _by_concern(self, table: str, values: dict[str, float], missing: float) -> dict[str, float]:
        """A profile that was fitted in the sales domain serves another through the concerns' roles."""
        for name in sorted(values.keys() - self.roles.keys() - SALES.roles.keys()):
            unknown = Unknown.among(f"{self.domain.name} concern", name, self.roles)
            raise BadInput(f"The profile's concerns.{table}: {unknown} Was it fitted in another domain?")
        return {
            name: values.get(name, values.get(role or name, missing)) for name, role in self.roles.items()
        }
