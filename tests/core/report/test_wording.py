import poc
from poc.report.wording import Wording

IDS, ARMS = ["customer_lost", "us", "return.us", "my_check"], ["my_arm", "v1[metric=my_check]"]


def test_ids_become_words_but_arms_files_and_plain_words_stay():
    say = Wording(IDS, ARMS, {"us": "US"})
    assert [say.text(id) for id in IDS] == ["customer lost", "US", "return: US", "my check"]
    kept = "my_arm and v1[metric=my_check] told us of my_check/1.json and other_id"
    assert say.text(f"{kept} on my_check.") == f"{kept} on my check."
    assert say.settings("Settings: seat us, hard_customer=false.") == "Settings: seat US, hard customer: off."


async def test_a_move_is_put_in_words_but_json_that_was_sent_as_a_message_is_not(tmp_path):
    class Raw:
        async def produce(self, opp_meta, dialog_history, business_rules=""):
            return '{"my_offer": 5}', {}

    page = (
        await poc.compare("trenches", ["heuristic"], limit=1, max_turns=1, out=tmp_path / "moves")
    ).to_html()
    assert "type: " in page and "&#34;type&#34;:&#34;" not in page
    page = (await poc.compare("retention", [Raw()], limit=1, out=tmp_path / "messages")).to_html()
    assert "{&#34;my_offer&#34;: 5}" in page and "my offer" not in page


def test_advice_for_the_command_line_is_kept_in_a_file_and_replaced_in_the_app():
    note = "Some stand out. --by FIELD corrects for it. Run `poc judge DIR`. That is all."
    assert Wording((), ()).prose(note) == note
    assert (
        Wording((), (), in_app=True).prose(note) == "Some stand out. “Slice by” corrects for it. That is all."
    )
