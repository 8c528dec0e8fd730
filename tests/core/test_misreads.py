"""Input that is easily misread: misspelt keys, stray quotes, typed keys and narrow terminals."""

import csv
import io
import json
import signal
import sys
import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import poc
from poc.agents import timeouts
from poc.cli.app import main
from poc.files import Content, csv_rows, misspelt_keys
from poc.files.keys import without_keys
from poc.judges.label_file import read_labels
from poc.providers.prices import read_prices
from poc.reading.cases import read_cases
from poc.scenarios.packs import pack_ids
from poc.scenarios.resolve import resolve_target
from poc.scenarios.warnings import play_warnings
from poc_sales.reading.questions import QUESTIONS
from poc_trenches.content import DATA
from tests.model_server import Fault

CAP, PRICE = "max_discount_pct_internal", "current_quoted_price_usd"
KNOWN = (CAP, PRICE, "last_year_price_usd", "tone", "trust_level", "real_outcome", "format_version", "id")
KEY = "made-up-key-4821"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        *((key, CAP) for key in ("max_discount_pct", "max_discount", "maximum_discount_percent")),
        *((key, CAP) for key in ("maxDiscountPctInternal", "max_dicsount_pct_internl", CAP.upper() + " ")),
        *((key, PRICE) for key in ("quoted_price", "current_quoted_price_eur", "current quoted price")),
        *((key, "trust_level") for key in ("Trust-Level", "level_trust", "trsut_level")),
        *((key, "tone") for key in ("otne", "tone_file", "toneName")),
        ("tone_of_rival", None),
        ("ID", "id"),
        *((key, None) for key in ("zone", "level", "version", "real_outcome_reason", "idx", "notes", "")),
        *((key, None) for key in ("max_seats", "price_list", "last_contact", "real_name", "名前")),
    ],
)
def test_a_near_miss_gets_the_right_spelling_and_another_key_nothing(key, meant):
    found = misspelt_keys([{key: 1}], KNOWN, "here")
    assert [f"Did you mean {meant!r}?" in warning for warning in found] == [True] * bool(meant)
    assert not misspelt_keys([{key: 1, meant: 1}], KNOWN, "here")


def scenario(**more):
    said = [("outbound", "Membership costs $600 a year."), ("inbound", "Too dear.")]
    messages = [{"direction": side, "text": text} for side, text in said]
    return {"scenario_id": "a", "opp_id": "a", "tenant": "Gym", "seed_messages": messages} | more


def test_run_check_and_the_report_warn_of_each_table_of_a_pack(poc_cli, tmp_path, caplog):
    row = scenario(anchors={"max_discount_pct": 5}, attributes={"trust_lvl": "Neutral"}, bussiness_rules="x")
    row |= {"fact_sheet": {"Comptitor": ["It is paid yearly."]}, PRICE: 600}
    source = {"path": "rows.json", "filtre": {"tenant": "Gym"}}
    manifest = {"option": {"max_turns": 2}, "desc": "A gym.", "filter": {}, "scenario_source": source}
    (tmp_path / "rows.json").write_text(json.dumps([row]))
    (tmp_path / "pack.json").write_text(json.dumps(manifest))
    (tmp_path / "prices.csv").write_text("model,input,output,cache wirte,notes\na/b,1,2,3,x")
    ran = poc_cli("run", "pack.json", "baseline", "--out", "out", "--prices", "prices.csv", "--json")
    logged, stored = caplog.text, poc_cli("report", "out", "--json").out
    for shown in (ran.out, logged, stored, poc_cli("check", "pack.json").out):
        for meant in (CAP, "trust_level", "business_rules", "competitor", "options", "filter", "description"):
            assert f"Did you mean {meant!r}?" in shown
        assert f"{PRICE} is outside anchors" in shown and "filter is outside scenario_source" in shown
    assert "'cache_write'" in logged and "'cache_write'" in stored


def test_the_other_worlds_warn_too(tmp_path, caplog):
    poc.make("boardsim", scenario={"scenarioId": "x", "compnay": {"revenue": 50_000}})
    replay = json.loads(next((DATA / "replays").glob("*.json")).read_text("utf-8"))
    replay["trainig_agent"] = replay.pop("training_agent", "us")
    replay["events"][1]["tgas"] = replay["events"][1].pop("tags", [])
    (tmp_path / "replay.json").write_text(json.dumps(replay))
    poc.make("trenches", replay="replay.json")
    for meant in ("scenario_id", "company", "training_agent", "tags"):
        assert f"Did you mean {meant!r}?" in caplog.text


def test_no_bundled_pack_has_a_misspelt_key():
    for target in map(resolve_target, pack_ids()):
        assert play_warnings(target, target.scenarios()) == []


def test_a_file_that_takes_no_other_keys_names_the_one_that_was_meant(tmp_path, poc_cli):
    class Reply(Content):
        session_id: str = ""

    class Config(Content):
        reply: Reply

    (tmp_path / "a.toml").write_text("[reply]\nsessionID = 'x'")
    with pytest.raises(poc.BadInput, match=r"reply.sessionID: .*did you mean 'session_id'"):
        Config.read(tmp_path / "a.toml")
    with pytest.raises(ValueError, match="did you mean 'session_id'"):
        Reply(session="x")
    (tmp_path / "a.json").write_text('{"scenarois": [{"scenario_id": "a"}]}')
    assert "Did you mean 'scenarios'?" in poc_cli("run", "a.json", "random", "--simulator", "boardsim").err


@pytest.mark.parametrize("zero", [0, "0.00"])
def test_a_quoted_price_of_0_is_none_in_the_prompt_as_in_the_rules(zero, poc_cli, tmp_path):
    row = scenario(anchors={PRICE: zero, CAP: 0})
    prompt = poc.make("sales", scenario=row).prompt("agent")
    assert "$0" not in json.dumps(prompt) and prompt.opp_meta["anchors"] == {CAP: 0}
    assert "never go below $600" in prompt.business_rules
    (tmp_path / "a.json").write_text(json.dumps([row]))
    assert f"{PRICE} is 0 in 1 scenario" in poc_cli("check", "a.json").out


@pytest.mark.parametrize(("price", "warned"), [("1.200", True), (1.25, False), ("1200.500", False)])
def test_a_price_whose_point_may_group_thousands_is_warned_of(price, warned, poc_cli, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([scenario(anchors={PRICE: price})]))
    assert ("which is read as 1.2" in " ".join(poc_cli("check", "a.json").out.split())) == warned


def test_a_cache_price_under_an_unknown_name_is_warned_of():
    _, (warning,) = read_prices({"a/b": {"input": 1, "output": 2, "cache_hit": 0.1, "cache read": 0.2}})
    assert "'cache_hit' is not read" in warning


def test_an_empty_prompt_file_is_warned_of(poc_cli, tmp_path, model_server):
    (tmp_path / "empty.txt").write_bytes(b"\xef\xbb\xbf \r\n")
    arm = f"llm[model={model_server.model},prompt=empty.txt]"
    poc_cli("run", "sales", arm, "--limit", 1, "--out", "out")
    assert "empty.txt is empty" in poc_cli("report", "out", "--json").out
    assert "empty.txt is empty" in poc_cli("check", arm).out
    assert "empty.txt is empty" in poc_cli("run", "sales", arm, "--dry-run", "--json").out


def written_by_a_program(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def tables(letters):
    cells = st.text(letters, max_size=6).map(str.strip)
    return st.lists(st.lists(cells, min_size=2, max_size=2), max_size=4)


@settings(derandomize=True, deadline=None, database=None)
@given(tables('ab" ,;\t\n\r\u2028'), st.sampled_from(",;\t"))
@example([["aa", ";\raa;"]], ";")
@example([["1", "agent", "Hi"], ["1", "customer", "You wrote:\n1,agent,Hi"]], ",")
@example([["aa", ";\r\naa;"]], ";")
def test_rows_that_a_program_wrote_are_read_back_unless_two_stray_quotes_give_the_same_text(rows, separator):
    try:
        read = [cells for _, cells in csv_rows(written_by_a_program(rows, separator), separator, "f")]
    except poc.BadInput as refusal:
        assert "takes the rows below" in str(refusal)
        assert any("\r\n" in cell and separator in cell for row in rows for cell in row)
    else:
        assert read == rows


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", [True, False])
def test_stray_quotes_that_make_valid_csv_are_refused_whatever_ends_the_lines(ending, last):
    lines = ["chat,role,text", "1,agent,Hi", '1,customer,"Too dear', '1,agent,Take the 27"']
    with pytest.raises(poc.BadInput, match="line 3: a quote is opened"):
        list(csv_rows(ending.join(lines) + ending * last, ",", "f"))


@pytest.mark.parametrize(
    "rest",
    [
        '1,agent,Fine\n2,customer,The 27" one\n',
        '1,agent,Fine\n2,customer,I want the 27"\n',
        '\r\n2,agent,I have the 27"\r\n',
        '1,agent,"Well, fine"\n',
        "1,agent,Fine\n",
        "",
    ],
)
def test_a_stray_quote_is_refused_at_its_line(rest):
    with pytest.raises(poc.BadInput, match="f, line 4: a quote is opened"):
        list(csv_rows(f'chat,role,text\n1,agent,"Two\nlines"\n1,customer,"Too dear\n{rest}', ",", "f"))


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('"Best, price" is what I want', '"Best, price" is what I want'),
        ('The 27" one', 'The 27" one'),
        ('"Two\nlines" ', "Two\nlines"),
        (
            '"Sizes, in all:\n1, agent, large\n1,200 or 2,400"',
            "Sizes, in all:\n1, agent, large\n1,200 or 2,400",
        ),
    ],
)
def test_a_quote_that_joins_no_rows_loses_nothing(written, text):
    rows = list(csv_rows(f"1,agent,{written}\r\n1,customer,ok", ",", "f"))
    assert rows == [(1, ["1", "agent", text]), (2 + text.count("\n"), ["1", "customer", "ok"])]


@pytest.mark.parametrize(
    ("read", "content"),
    [
        (read_labels, 'id,label,note\na,yes,x\nb,no,"odd\nc,yes,27"\n'),
        (read_prices, '# mine\nmodel,input,output,note\na,1,2,"odd\nb,1,2,27"\n'),
        (lambda path: read_cases(path, QUESTIONS), 'text,label\nDeal,accept\n"Yes,accept\nThe 27",open\n'),
    ],
)
def test_every_table_refuses_stray_quotes(read, content, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(poc.BadInput, match="line 3: a quote is opened"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize("query", ["api-key=", "v=1&access_token=", "subscription%2Dkey=", "code=abcdefgh"])
def test_a_key_in_an_agents_url_is_refused(query, poc_cli, tmp_path):
    (tmp_path / "a.toml").write_text("request = '{{messages}}'")
    for arm in ("chat[", "http[config=a.toml,"):
        ran = poc_cli("run", "boardsim", f"{arm}url=http://127.0.0.1/a?{query}{KEY}]", "--out", "out")
        assert (ran.code, "must hold no key" in ran.err, KEY in ran.out + ran.err) == (2, True, False)
    assert not (tmp_path / "out").exists()


def test_a_key_in_a_plain_http_url_is_sent_and_never_stored(poc_cli, model_server, tmp_path):
    model_server.respond_with(lambda request: Fault(400, f"bad address {request.path}"))
    arm = f"http[url={model_server.url}/a?api-key={KEY}]"

    ran = poc_cli("run", "sales", arm, "--limit", 1, "--out", "out")

    stored = "".join(f"{path}{path.read_text()}" for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert model_server.requests[0].path.endswith(KEY)
    assert "bad address" in stored
    assert KEY not in stored + ran.out + ran.err


def test_a_key_in_a_tournaments_arm_or_opponent_is_neither_shown_nor_stored(poc_cli, tmp_path):
    (tmp_path / "mine.py").write_text("def reply(messages, api_key):\n    return 'Why?'")
    arm = f"mine.py:reply[api_key={KEY}]"

    ran = poc_cli("tournament", "sales", arm, "baseline", "--against", arm, "--limit", 1, "--out", "out")

    stored = "".join(f"{path}{path.read_text()}" for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert (ran.code, "api_key=***" in stored) == (0, True)
    assert KEY not in stored + ran.out + ran.err


def test_a_key_among_an_arms_parameters_is_neither_shown_nor_stored(poc_cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def reply(messages, api_key, url):\n"
        f"    assert api_key == {KEY!r} and api_key in url\n"
        "    return 'Why?'"
    )
    arm = f"mine.py:reply[api_key={KEY},url=https://me:{KEY}@host/a?token={KEY}&v=2]"
    (tmp_path / "experiment.toml").write_text(f"pack = 'sales'\narms = ['{arm}']")
    for target in (("sales", arm), ("experiment.toml",)):
        ran = poc_cli("run", *target, "--limit", 1, "--out", "out", "--json")
        assert list(ran.json["scores"]) == [
            "mine.py:reply[api_key=***,url=https://me:***@host/a?token=***&v=2]"
        ]
        stored = [f"{path} {path.is_file() and path.read_bytes()}" for path in (tmp_path / "out").rglob("*")]
        assert ran.code == 0 and KEY not in "".join([ran.out, ran.err, *stored])


def test_a_key_that_only_the_label_hides_is_warned_of(poc_cli, tmp_path):
    (tmp_path / "mine.py").write_text("def reply(messages, **more):\n    return 'Why?'")
    arm = f"mine.py:reply[accessToken={KEY},api_key={KEY},max_tokens=5,hotkey=tab]"
    notes = poc_cli("run", "sales", arm, "--limit", 1, "--out", "out", "--json").json["notes"]
    assert [note.split()[2] for note in notes if "is stored with the results" in note] == ["accessToken"]


@pytest.mark.parametrize(
    "arm",
    [
        "llm[model=a/b[max_tokens=500],max_tokens=20]",
        "mine.py:reply[sort_key=price,token_env=MY_KEY]",
        "http[url=http://host:90/a?author=me&design=2&code=de&keyword=x&key=${KEY}]",
    ],
)
def test_what_is_only_named_like_a_key_stays(arm):
    assert without_keys(arm) == arm


def test_an_emoji_in_an_error_survives_a_code_page(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("def reply(messages):\n    raise ValueError('é \\U0001f600')")
    out = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", out)
    with pytest.raises(SystemExit) as ended:
        main(["run", "sales", "baseline", "mine.py:reply", "--limit", "1", "--html", "a.html"])
    assert ended.value.code == 3 and b"\xe9 \\U0001f600" in out.buffer.getvalue()
    assert "\U0001f600" in (tmp_path / "a.html").read_text("utf-8")


async def test_a_player_that_never_yields_is_interrupted_without_posix_signals(monkeypatch):
    async def spin():
        until = time.monotonic() + 20
        while time.monotonic() < until:
            pass
        ended.append(True)

    ended = []
    timeouts._forget_watchdog()
    monkeypatch.delattr(signal, "SIGURG")
    monkeypatch.delattr(signal, "pthread_kill")
    try:
        with pytest.raises(timeouts.OutOfTime):
            await timeouts.guarded(spin(), 0.05)
    finally:
        timeouts._forget_watchdog()
    assert not ended
