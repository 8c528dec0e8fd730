"""Arguments for `produce`, shared by the engines' tests."""

from poc_sales.engines.situation import SalesSituation

ANCHORS = {"current_quoted_price_usd": 1000, "max_discount_pct_internal": 20}
META = {"id": "WON_1", "company": "Acme", "opp_type": "Insurance Renewal", "anchors": ANCHORS}
QUOTE = "Your renewal is $1,000. Shall we go ahead?"
AFTER_A_CUT = (QUOTE, "Too expensive.", "I can do $950 for you.", "Still too expensive.")


def chat(*texts):
    """A history that the agent opens, with the two sides taking turns."""
    return [{"role": ("agent", "customer")[n % 2], "text": text} for n, text in enumerate(texts)]


def situation(*texts, meta=META, rules=""):
    return SalesSituation.of(meta, chat(*texts), rules)
