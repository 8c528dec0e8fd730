"""What help desks export: nested conversations, HTML, private notes, and personal data in any script."""

import json
import re
import unicodedata

import pytest

from poc import BadInput
from poc_sales.importing.conversations import Layout, read_export
from poc_sales.importing.markup import without_markup
from poc_sales.importing.meanings import read_amount
from poc_sales.importing.privacy import masked, unmasked_kinds
from poc_sales.packs import SCENARIO_FILE
from poc_sales.reading.detectors import _sales_reader
from poc_sales.reading.detectors.clauses import split
from poc_sales.reading.figures import may_hold_money, plain, read_figures
from poc_sales.reading.screened import Screened

SAID = [("inbound", "Is $500 the price?"), ("outbound", "It is.\nTerms & more"), ("inbound", "Too dear")]


def part(kind, author, body, time):
    return {"type": "conversation_part", "part_type": kind, "author": {"type": author}, "body": body} | {
        "id": time,
        "created_at": time,
    }


PARTS = [
    part("assignment", "bot", None, 11),
    part("note_and_reopen", "admin", "<p>Go as low as $300</p>", 12),
    part("comment", "admin", "<p>It <b>is</b>.</p><p>Terms &amp; more</p>", 13),
    part("comment", "user", "<p>Too dear</p>", 14),
]
INTERCOM = {
    "type": "conversation",
    "id": "7",
    "created_at": 10,
    "source": {"type": "conversation", "body": "<p>Is $500 the price?</p>", "author": {"type": "lead"}},
    "contacts": {"contacts": [{"type": "contact", "id": "1"}]},
    "conversation_parts": {"type": "conversation_part.list", "conversation_parts": PARTS},
}
THREADS = [{"createdBy": {"type": side}, "body": text, "public": True} for side, text in SAID]
THREADS.insert(1, {"createdBy": {"type": "agent"}, "body": "Go as low as $300", "public": False})
EXPORTS = {
    "one.json": json.dumps(INTERCOM),
    "list.json": json.dumps([INTERCOM]),
    "pages.jsonl": json.dumps({"type": "conversation.list", "conversations": [INTERCOM]}) + "\n",
    "threads.json": json.dumps({"id": 7, "direction": "inbound", "text": "x", "_embedded": {"all": THREADS}}),
    "flat.csv": "chat,role,text,Private\n7,customer,Is $500 the price?,TRUE\n7,agent,Go as low as $300,TRUE\n"
    "7,agent,It is.<br>Terms &amp; more,FALSE\n7,customer,Too dear,\n",
    "ticked.csv": "chat,role,text,Private note\n7,customer,Is $500 the price?,\n7,agent,Go as low as $300,x\n"
    "7,agent,It is.<br>Terms &amp; more,-\n7,customer,Too dear,\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_a_help_desks_export_gives_what_the_customer_saw(name, tmp_path):
    (tmp_path / name).write_text(EXPORTS[name])
    export = read_export(tmp_path / name, None, Layout())
    (conversation,) = export.conversations
    assert (conversation.id, [(m.direction, m.text) for m in conversation.messages]) == ("7", SAID)
    assert export.left_out["system messages and notes"] == 1


@pytest.mark.parametrize(
    ("content", "flags", "advice"),
    [
        ('chat,role,text\n1,agent,Hi\n1,customer,"Too dear\n2,customer,The 27" one\n', (), "line 3: a quote"),
        ('chat,"role,text\n1,agent,Hi\n', (), "line 1: a quote"),
        ("chat,role,text\n1,agent,Hi\n", ("--price", "$0"), "above 0"),
        ("chat,role,text\n1,agent,Hi\n", ("--price", "10%"), "not an amount"),
        ("chat,role,text\n1,agent,Hi\n", ("--max-discount", "$20"), "not a percentage"),
        ("chat,role,text,max_discount\n1,agent,Hi,20 €\n", (), "line 2: max_discount is '20 €'"),
        ("chat,role,text\n1,a,Hi\n", ("--agent", "a", "--customer", "A"), "both name 'a'"),
        ("chat,role,text,time\n1,agent,Hi,23:58\n1,customer,Hm,23:59\n1,agent,So?,00:01\n", (), "midnight"),
    ],
)
def test_what_would_be_misread_is_refused(content, flags, advice, poc_cli, tmp_path):
    (tmp_path / "a.csv").write_text(content, "utf-8")
    ran = poc_cli("import", tmp_path / "a.csv", "--out", tmp_path / "out", *flags)
    assert (ran.code, advice in ran.err, (tmp_path / "out").exists()) == (2, True, False)


def test_an_amount_is_read_with_any_separators_and_a_doubtful_one_is_refused():
    sums = {"1200": 1200, "$1,200.50": 1200.5, "1.200,50 €": 1200.5, "1 200 kr": 1200, "1 200": 1200}
    sums |= {"CHF 1’200": 1200, "12,5": 12.5, "0,125": 0.125, "0.125": 0.125, "99.9999": 99.9999, ".5": 0.5}
    sums |= {"1200,-": 1200, "1.200,- €": 1200, "15.": 15}
    assert {text: read_amount(text, "price", is_percent=False) for text in sums} == sums
    assert [read_amount(text, "cap", is_percent=True) for text in ("15", "15 %", "12,5%")] == [15, 15, 12.5]
    for text in ("1.200", "1.200 kr", "-5", "(5)", "5-10", "1,2,3", "a lot"):
        with pytest.raises(BadInput, match=re.escape(f"price is {text!r}, which")):
            read_amount(text, "price", is_percent=False)


@pytest.mark.parametrize("times", [("09:00", "22:30"), ("10:05", "10:00")])
def test_times_without_a_day_order_a_chat_that_stays_within_it(tmp_path, times):
    (tmp_path / "a.csv").write_text("chat,role,text,time\n1,agent,Hi,{}\n1,customer,Hm,{}\n".format(*times))
    (chat,) = read_export(tmp_path / "a.csv", None, Layout()).conversations
    assert [message.time for message in chat.messages] == sorted(times)


def test_a_column_that_may_mark_notes_and_is_not_read_gets_a_warning(tmp_path):
    (tmp_path / "a.csv").write_text(
        "chat,role,text,IsPublished,Privacy,public\n1,agent,Hi,true,ok,1\n"
        "1,agent,Floor 400,false,ok,1\n1,customer,Hm,,ok,0\n"
    )
    (warning,) = read_export(tmp_path / "a.csv", None, Layout()).warnings
    assert "'IsPublished' may mark private notes" in warning


def test_a_misspelt_column_gets_a_warning(poc_cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "chat,role,text,Outcom,notes,sent by\n1,agent,Hi,won,,\n1,customer,Hm,won,,\n"
    )
    ran = poc_cli("import", tmp_path / "a.csv", "--out", tmp_path / "out", "--price", 5, "--json")
    (warning,) = ran.json["warnings"]
    assert "'Outcom'" in warning and "Did you mean 'outcome'?" in warning


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<div>One<br/>two&nbsp;three</div><style>p {color: red}</style>", "One\ntwo three"),
        ('<P>See <a href="mailto:a@b.co">us</a> or <pat@b.co></P><![endif]>', "See us or <pat@b.co>"),
        ("<ul><li>$5 &lt; $6</li><li>It&#39;s\n fine</li></ul>", "$5 < $6\nIt's fine"),
        ('<p title="a>b">One<!-- <b>no</b> --><br />two</p>', "One\ntwo"),
        ("$599<sup>99</sup> or $5.50<sup>12</sup> or $60<sup>1</sup>", "$599.99 or $5.50 12 or $60 1"),
        ("On the 1<sup>st</sup>, 9 m<sup>2</sup>", "On the 1st, 9 m2"),
        pytest.param("</p>" + "<p " * 30_000, ("<p " * 30_000).strip(), id="tags that never close"),
        ("It&#x27;s R&amp;D", "It's R&D"),
        *((text, text) for text in ("I <3 it, if a < b > c", "<joke>ha</joke>", "AT&T, a.co?x=1&copy=2")),
    ],
)
def test_html_becomes_its_text_and_other_brackets_stay(written, text):
    assert without_markup(written) == text


@pytest.mark.parametrize(
    "iban",
    [
        *("DE89 3704 0044 0532 0130 00", "DE89370400440532013000", "de89 3704 0044 0532 0130 00"),
        *("GB29 NWBK 6016 1331 9268 19", "FR14 2004 1010 0505 0001 3M02 606", "BE68-5390-0754-7034"),
        *("NO93 8601 1117 947", "DE89 3704 0044 0532 0130 01"),
        *("FR76 30006 00001 12345678901 89", "DE 44 5001 0517 5407 3249 31"),
        *("DE89 3704 0044\n0532 0130 00", "GB29 NWBK\r\n6016 1331 9268 19"),
    ],
)
def test_an_iban_is_masked_whole_and_the_words_after_it_stay(iban):
    assert masked(f"Use {iban} from May, for $1200.") == "Use [IBAN] from May, for $1200."


NAMED = [
    "Jürgen Müller",
    "I'm Jürgen Müller.",
    "Send it to Anna Sørensen",
    "My name is Émile",
    "Hi Łukasz,",
    "Mein Name ist Peter",
    "Меня зовут Иван",
    "My name is 王伟",
    "I’m Pat Jones",
    "Kind regards,\nÖzlem",
    "It's under Ángela D'Ávila",
    "What is your name?\nPat Jones",
    unicodedata.normalize("NFD", "This is Zoë Núñez"),
    "hi my name is priya",
    "MY NAME IS OMAR",
    "ask for mr okafor",
    "regards,\ntom becker",
    "May I have your name please?\npat jones",
    "The policy is in José García's name",
]
UNNAMED = [
    "Hi There",
    "I'm not sure",
    "It's a café près d'ici",
    "The Café is shut",
    "I am OK",
    "Hello über all",
    "I live in São Paulo",
    "We moved to San José last year",
    "I'm from České Budějovice",
    "my name is not on the card",
    "What is your name?\nwhy do you ask",
    "What is your name?\nno thanks",
]


def test_a_name_in_any_script_or_case_gets_a_warning():
    assert [text for text in NAMED if unmasked_kinds([text]) != ["names"]] == []


def test_places_and_other_words_get_none():
    assert [text for text in UNNAMED if unmasked_kinds([text])] == []


def test_a_screen_hides_no_match():
    said = [m["text"] for row in json.loads(SCENARIO_FILE.read_text("utf-8")) for m in row["seed_messages"]]
    clauses = {clause.words for text in said for sentence in split(text) for clause in sentence}
    for one in (*_sales_reader()._cue.values(), *_sales_reader()._scope.values()):
        assert all(one.may_match(f"a\n{words}\nb") for words in filter(one.pattern.search, clauses))
    for text in (*said, "5kusd", "ten Bucks", "５ ＵＳＤ", "TRY 50", "Rs. 5", "5 e*ur", "5€"):
        assert may_hold_money(text) or {figure.unit for figure in read_figures(plain(text))} <= {"", "%"}
    card = Screened(r"(?i)(?<![(a-z])visa(?! (?:no|\)))\b (?P<digits>\d{2,4})")
    for text in ("VİSA 12", "\ud800 visa ١٢", "(visa 12"):
        assert bool(card.search(text)) == bool(re.search(card.source, text))
    assert not card.may_match("a visa")


def test_an_unsent_draft_is_not_agent_speech(tmp_path):
    said = [("Price?", True, False), ("Free", False, True), ("$5", False, False)]
    messages = [{"text": text, "is_inbound": inbound, "is_draft": draft} for text, inbound, draft in said]
    (tmp_path / "a.json").write_text(json.dumps([{"id": "c", "messages": messages}]))
    (chat,) = read_export(tmp_path / "a.json", None, Layout()).conversations
    assert [message.text for message in chat.messages] == ["Price?", "$5"]
