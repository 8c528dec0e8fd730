"""Domain packs."""

from poc.facades import from_sales
from poc.scenarios.domains import DomainPack as DomainPack
from poc.scenarios.domains import active_domain as active_domain
from poc.scenarios.domains import all_domains as all_domains
from poc.scenarios.domains import get_domain as get_domain
from poc.scenarios.domains import register_domain as register_domain
from poc.scenarios.domains import set_active_domain as set_active_domain

__getattr__ = from_sales(__name__, "SalesDomainPack")
