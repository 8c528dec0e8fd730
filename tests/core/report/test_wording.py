import poc
from poc.report import Report, page
from poc.report.report import findings_of
from poc.report.settings import sentence
from poc.report.wording import Wording
from poc.store.result import Score

IDS, ARMS = ["customer_lost", "us", "return.us", "my_check"], ["my_arm", "v1[metric=my_check]"]


def test_ids_become_words_but_arms_files_and_plain_words_stay():
    say = Wording(IDS, ARMS, {"us": "US"})
    assert [say.text(id) for id in IDS] == ["customer lost", "US", "return: US", "my check"]
    kept = "my_arm and v1[metric=my_check] told us of my_check/1.json and other_id"
    assert say.text(f"{kept} on my_check.") == f"{kept} on my check."


def test_a_page_words_the_settings_but_not_the_users_own_text():
    def played(**options):
        return {"seed": None, "seat": "us", "repeats": None, "model": None, "others": {}, "options": options}

    arms = {"a": played(hard_customer=False), "lr=1": played(hard_customer=False, note="set a_b=true")}
    assert sentence(arms, Wording(IDS, ARMS, {"us": "US"})) == (
        "Settings: seat US, hard customer: off; for lr=1: note: set a_b=true."
    )


async def test_a_move_is_put_in_words_but_json_that_was_sent_as_a_message_is_not(tmp_path):
    class Raw:
        async def produce(self, opp_meta, dialog_history, business_rules=""):
            return '{"my_offer": 5}', {}

    html = (
        await poc.compare("trenches", ["heuristic"], limit=1, max_turns=1, out=tmp_path / "moves")
    ).to_html()
    assert "type: " in html and "&#34;type&#34;:&#34;" not in html
    html = (await poc.compare("retention", [Raw()], limit=1, out=tmp_path / "messages")).to_html()
    assert "{&#34;my_offer&#34;: 5}" in html and "my offer" not in html


def test_advice_for_the_command_line_is_kept_in_a_file_and_replaced_in_the_app():
    scores = [
        Score(arm="a", scenario_id=str(n), outcome="lost", end_reason="left", segments={"kind": "xy"[n % 2]})
        for n in range(4)
    ]
    note = "The judge failed. Its error was: unknown flag --by hand."
    report = Report(scores, arms=["a"], metric="wins", notes=[note])
    in_a_file, in_the_app = report.to_html(), page.document(findings_of(report), page.App(lambda _: "", {}))
    for command in ("--by FIELD", "poc explain"):
        assert command in in_a_file and command not in in_the_app
    assert "“Slice by” corrects for it." in in_the_app
    assert note in in_the_app
