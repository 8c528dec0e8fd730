"""Domain packs: the wording and the win signals of one line of business."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, cast

from poc.errors import BadInput, Unknown, describe
from poc.files.python_files import file_of, load_named, names_python_file
from poc.plugins import manager
from poc.plugins.catalog import Catalog
from poc.settings import CoreSettings

DEFAULT_DOMAIN = "sales"


class DomainPack:
    """The wording and win signals of a line of business. Subclass it, set `name` and override the rest."""

    name: str = "generic"
    tenants: tuple[str, ...] = ()
    display_name: str = ""
    description: str = ""

    def describe_tenant(self, tenant: str) -> str:
        """What kind of business this tenant is, for prompts."""
        return "B2C messaging"

    def opp_type_note(self, opp_type: str) -> str:
        """What an agent should know about this kind of opportunity."""
        return ""

    def render_anchor_section(self, anchors: Mapping[str, Any]) -> str:
        """The scenario's reference figures as a section of a prompt."""
        return ""

    def detect_close(self, text: str) -> bool:
        """Whether the customer's message agrees to the deal. It is asked before `detect_decline`."""
        return False

    def detect_decline(self, text: str) -> bool:
        """Whether the customer's message ends the conversation without a deal."""
        return False


DOMAINS: Catalog[DomainPack] = Catalog(
    "poc_domain_packs", "domain", key=lambda pack: pack.name, accepts=lambda x: isinstance(x, DomainPack)
)


def register_domain(pack: DomainPack, *, replace: bool = False) -> DomainPack:
    """Add a domain pack. A duplicate name raises ValueError unless `replace` is set."""
    return DOMAINS.register(pack, replace=replace)


def get_domain(name: str) -> DomainPack:
    """The pack with this name, or the class or instance at `file.py:Name`. An unknown name raises KeyError.

    A pack from a file is named `file.py:Name` too, so that whatever stores its name can find it again.
    """
    return _from_file(name) if names_python_file(name) and not DOMAINS.has(name) else DOMAINS.get(name)


def _from_file(reference: str) -> DomainPack:
    if not file_of(reference).is_file():
        raise Unknown(f"Unknown domain {reference!r}. There is no file {file_of(reference)}.")
    found = load_named(reference)
    if not issubclass(found if isinstance(found, type) else type(found), DomainPack):
        raise BadInput(
            f"{reference} is not a domain pack. Name a subclass of poc.DomainPack, or an instance."
        )
    try:
        pack = found() if isinstance(found, type) else copy.copy(found)
        object.__setattr__(pack, "name", reference)
    except Exception as error:
        raise BadInput(f"The domain {reference} could not be built: {describe(error)}") from error
    return cast(DomainPack, pack)


def all_domains() -> list[DomainPack]:
    """Every domain pack, sorted by name."""
    return DOMAINS.all()


def set_active_domain(name_or_pack: str | DomainPack) -> DomainPack:
    """Use this domain for episodes that start from now on. An instance is registered too."""
    if isinstance(name_or_pack, str):
        pack = get_domain(name_or_pack)
    else:
        pack = register_domain(name_or_pack, replace=True)
    manager.current().active["domain"] = pack.name
    return pack


def active_domain() -> DomainPack:
    """The activated domain, else the one `POC_DOMAIN` names, else `sales`."""
    return resolve_domain()


def resolve_domain(of_pack: str | None = None) -> DomainPack:
    """The domain to use: the activated one or `POC_DOMAIN`, else the pack's (`of_pack`), else `sales`."""
    activated = manager.current().active.get("domain") or CoreSettings.read().domain
    return get_domain(activated or of_pack or DEFAULT_DOMAIN)
