import pytest

from poc_sales.domains.donation import DonationDomainPack
from poc_sales.domains.sales import SalesDomainPack

PACK = SalesDomainPack()


def test_known_tenants_are_described_and_others_get_the_generic_text():
    assert "insurer" in PACK.describe_tenant("Insurance")
    assert "cart" in PACK.describe_tenant(" ECOMMERCE ")
    assert PACK.describe_tenant("Gym") == "B2C messaging"


def test_a_cart_without_consent_adds_a_warning():
    plain, warned = map(PACK.opp_type_note, ("Abandoned Cart US", "Abandoned Cart US No Consent"))
    assert warned.startswith(plain)
    assert "opted in" in warned.removeprefix(plain)
    assert PACK.opp_type_note("Upsell") == ""


def test_anchors_are_shown_with_units_and_unknown_ones_are_withheld():
    anchors = {"last_year_price_usd": "3500", "max_discount_pct_internal": 12.5, "claims_count": 0}
    section = PACK.render_anchor_section(anchors | {"final_price_paid": 777})
    assert [line.rpartition(": ")[2] for line in section.splitlines()[1:]] == ["$3,500", "12.5%", "0"]


@pytest.mark.parametrize("anchors", [None, {}, {"synthetic": True, "loyalty_years": "None"}])
def test_no_figures_give_no_section(anchors):
    assert PACK.render_anchor_section(anchors) == ""


def test_the_win_signals_are_the_detectors():
    texts = ("I'll take it", "No thanks", "How much?")
    assert [PACK.detect_close(text) for text in texts] == [True, False, False]
    assert [PACK.detect_decline(text) for text in texts] == [False, True, False]


def test_a_blank_amount_suggests_no_donation():
    section = DonationDomainPack().render_anchor_section
    assert "20" in section({"current_quoted_price_usd": 20})
    assert section({"current_quoted_price_usd": "None"}) == ""
