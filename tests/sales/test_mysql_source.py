import json
import os
import socket
import traceback
import uuid
from pathlib import Path

import pymysql
import pytest

import poc
from poc.errors import BadInput
from poc_sales.rules.terms import terms_of
from poc_sales.sources import MySqlScenarioSource, load_scenarios
from poc_sales.sources.mysql_session import read_only_session

PASSWORD = "s3cret #;%=€"


@pytest.fixture
def admin():
    """A cursor on a fresh database, which a user of the same name may read and write."""
    option_file = os.environ.get("STRATEGIST_TEST_MYSQL_CNF")
    if not option_file:
        pytest.skip("no MariaDB: run .ci/mariadb DIR PORT and set STRATEGIST_TEST_MYSQL_CNF=DIR/my.cnf")
    name = f"t{uuid.uuid4().hex[:12]}"
    with pymysql.connect(read_default_file=option_file, autocommit=True) as server, server.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        cursor.execute(f"GRANT ALL ON {name}.* TO {name}@'127.0.0.1' IDENTIFIED BY %s", (PASSWORD,))
        cursor.execute(f"USE {name}")
        for statement in Path(__file__).with_name("mysql_fixture.sql").read_text("utf-8").split(";")[:-1]:
            cursor.execute(statement)
        yield cursor
        cursor.execute(f"DROP DATABASE {name}")
        cursor.execute(f"DROP USER {name}@'127.0.0.1'")


def write_options(path, port, name):
    text = f'[client]\nhost=127.0.0.1\nport={port}\nuser={name}\npassword="{PASSWORD}"\ndatabase={name}\n'
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture
def options(admin, tmp_path):
    admin.execute("SELECT @@port, DATABASE()")
    return write_options(tmp_path / "my.cnf", *admin.fetchone())


@pytest.fixture
def source(options):
    return MySqlScenarioSource(options)


def retype(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), encoding="utf-8")


def failure(source):
    with pytest.raises(BadInput) as raised:
        source.load_scenarios()
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))
    assert source.ping() is False
    return str(raised.value)


def test_the_environment_switches_to_playable_database_scenarios(options, monkeypatch):
    monkeypatch.setenv("POC_USE_MYSQL", "1")
    monkeypatch.setenv("POC_MY_CNF", str(options))
    renewal, cart = json.loads(json.dumps(load_scenarios()))
    assert renewal["attributes"] == {
        "trust_level": "Skeptical",
        "tone": None,
        "opp_type": "Insurance Renewal",
    }
    assert (renewal["real_outcome"], renewal["business_rules"]) == ("won", "Be brief.")
    assert (terms_of(renewal).list_price, terms_of(renewal).max_discount_pct) == (1200.5, 12.5)
    assert (cart["real_outcome"], cart["anchors"], cart["seed_messages"]) == (None, {}, [])


def test_messages_come_in_order_in_english_else_hebrew_without_deleted_ones(source):
    messages = source.fetch_messages("1")
    assert [(m["direction"], m["text"], m["is_followup"], m["is_reminder"]) for m in messages] == [
        ("outbound", "Renew for $1,200.50? 🚗", 1, 1),
        ("inbound", "יקר לי", 0, 0),
    ]
    assert messages == source.load_scenarios()[0]["seed_messages"]


def test_one_opportunity_is_served_without_its_outcome(source):
    meta = source.fetch_opp_meta("1")
    assert set(meta) == {"id", "company", "opp_type", "trust_level", "tone", "anchors", "_anchors"}
    assert meta["anchors"] == source.fetch_anchors("1")
    assert meta["anchors"]["last_year_price_usd"] == 1100
    assert source.fetch_business_rules("Insurance") == "Be brief."
    assert [state["persuasion_score"] for state in source.fetch_turn_states("1")] == [0.25, 0.75]
    assert source.fetch_persuasive_scores("1")[0]["reason"] == "objects to the price"


@pytest.mark.parametrize("name", ["99", "1x", "", "%s", "Bits & Bob's", "1' OR '1'='1"])
def test_unknown_names_stay_text_and_find_nothing(source, name):
    assert source.fetch_opp_meta(name) is None
    assert source.fetch_messages(name) == []
    assert source.fetch_anchors(name) == {}
    assert source.fetch_business_rules(name) == ""


def test_the_session_cannot_write_even_when_the_user_may(options, source):
    with pytest.raises(BadInput, match="READ ONLY"), read_only_session(options) as query:
        query("DELETE FROM opportunity", ())
    assert len(source.load_scenarios()) == 2


def test_a_session_reads_one_snapshot(admin, options):
    with read_only_session(options) as query:
        query("SELECT id FROM opportunity", ())
        admin.execute("DELETE FROM message")
        assert len(query("SELECT * FROM message", ())) == 5


def test_more_opportunities_take_no_more_queries(admin, source, monkeypatch):
    admin.execute("INSERT INTO opportunity SELECT seq, 'Shop', 'cart', 'lost', NULL FROM seq_3_to_500")
    sent, send = [], pymysql.Connection.query
    monkeypatch.setattr(pymysql.Connection, "query", lambda self, sql: sent.append(sql) or send(self, sql))
    assert len(source.load_scenarios()) == 500
    assert sum(sql.lstrip().startswith("SELECT") for sql in sent) == 5


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[client]\n", ""),
        ("[client]", "\ufeff# mine\n[mysqld]\nport=1\n[Client]"),
        ("\n", " \r\n  "),
        ("host=", "HOST = "),
    ],
)
def test_option_files_are_read_as_people_write_them(options, source, old, new):
    retype(options, old, new)
    assert source.ping() is True


def test_a_wrong_password_is_reported_and_not_shown(options, source):
    retype(options, "€", "")
    assert "Access denied" in failure(source)


def test_a_certificate_that_cannot_be_read_stops_the_connection(options, source, tmp_path):
    retype(options, "[client]", f"[client]\nssl-ca={tmp_path}/absent.pem")
    assert "ssl-ca" in failure(source)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("DROP TABLE message", "message' doesn't exist"),
        ("UPDATE insurance_stage_data SET max_discount = 250", "record 1 .'1'.*max_discount"),
    ],
)
def test_a_missing_table_or_a_bad_row_is_named(admin, source, damage, message):
    admin.execute(damage)
    with pytest.raises(BadInput, match=message):
        source.load_scenarios()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("", "", "Can't connect"),
        ("port=", "port=x", "port: "),
        ("database=", "db=", "database: Field required"),
        ("password=", "=", "not a MySQL option file"),
    ],
)
def test_bad_settings_name_the_cause(tmp_path, old, new, message):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        options = write_options(tmp_path / "my.cnf", deaf.getsockname()[1], "shop")
        retype(options, old, new)
        assert message in failure(MySqlScenarioSource(options))


def test_missing_settings_say_what_to_set(tmp_path):
    assert "POC_MY_CNF" in failure(MySqlScenarioSource())
    assert "absent.cnf" in failure(MySqlScenarioSource(tmp_path / "absent.cnf"))


async def test_the_strategist_can_take_its_precedents_from_the_database(options, monkeypatch):
    monkeypatch.setenv("POC_MY_CNF", str(options))
    prompt = poc.make("insurance-renewal").prompt("agent")
    bundled, ours = [(await poc.StrategistEngine(mysql=on).produce(*prompt))[1] for on in (False, True)]
    assert ours["precedents"]["store"] != bundled["precedents"]["store"]
