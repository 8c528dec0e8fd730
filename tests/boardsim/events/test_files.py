import json

import pytest

import poc

FLOOD = """
[flood]
title = "The office floods"
text = "Repairs would cost ${cost}k."
draw = { cost = [100, 400] }
[flood.options]
repair = { text = "Repair it.", now = { cash = "-cost" } }
go_remote = { text = "Give it up.", now = { burn = -5, morale = [-8, 2] } }
wait = { text = "Work around it.", now = { product = -4 } }
"""


@pytest.mark.parametrize("saved", [FLOOD, "\ufeff" + FLOOD.replace("\n", "\r\n")])
def test_added_events_are_played_and_travel_in_the_record(tmp_path, saved):
    file = tmp_path / "events.toml"
    file.write_bytes(saved.encode())
    game = poc.make("boardsim", events=file, opening="flood")
    game.step({"ceo": {"decision": "repair"}})
    file.unlink()
    assert poc.replay(game.record()).state.history[0] == game.state.history[0]


@pytest.mark.parametrize(
    ("wrong", "named"),
    [(("burn =", "burns ="), "burns"), (("-cost", "-price"), "price"), (("{cost}", "{x}"), "{x}")],
)
def test_a_bad_event_file_names_the_family_and_the_field(tmp_path, wrong, named):
    (tmp_path / "events.toml").write_text(FLOOD.replace(*wrong))
    with pytest.raises(poc.BadInput, match=f"(?s)flood.*{named}"):
        poc.make("boardsim", events=tmp_path / "events.toml")


def test_a_chance_written_as_a_share_is_not_taken_for_one_percent(tmp_path):
    (tmp_path / "events.toml").write_text(FLOOD.replace("now = { product", "chance = 0.6, later = { product"))
    with pytest.raises(poc.BadInput, match=r"flood.*wait.*percentage from 1 to 100"):
        poc.make("boardsim", events=tmp_path / "events.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"flood": 1, "flood": 2}', "'flood' is given twice"), (f'{{"flood": {"9" * 5000}}}', ".*digits")],
    ids=["repeated key", "endless number"],
)
def test_an_event_file_that_cannot_be_parsed_is_named(tmp_path, text, cause):
    (tmp_path / "events.json").write_text(text)
    with pytest.raises(poc.BadInput, match=f"events.json is not valid JSON: {cause}"):
        poc.make("boardsim", events=tmp_path / "events.json")


def test_a_pack_finds_its_events_in_its_own_folder(tmp_path):
    (pack := tmp_path / "wet").mkdir()
    (pack / "events.toml").write_text(FLOOD)
    options = {"events": "events.toml", "opening": "flood"}
    (pack / "pack.json").write_text(json.dumps({"simulator": "boardsim", "options": options}))
    assert "repair" in poc.make(str(pack)).prompt("ceo").dialog_history[-1]["text"]
