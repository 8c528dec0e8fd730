"""An engine's own state continues in forks, replays and restarted servers, or the user is told why not."""

import json
import threading

import pytest

import poc
from tests.core.outside.agents import ASK, SESSION, answer, configured, metas, played, results
from tests.live_server import app_client, begin, ok


class Counter:
    def __init__(self):
        self.count, self.lock = 0, threading.Lock()

    async def produce(self, opp_meta, dialog_history, business_rules=""):
        self.count += 1
        return ASK, {"count": self.count}

    def get_state(self):
        return {"count": self.count}

    async def set_state(self, state):
        self.count = state["count"]


class Another(Counter):
    pass


class Unsaveable(Counter):
    def get_state(self):
        return {self.count}


def next_count(episode):
    episode.step(turns=2)
    return metas(episode)[-1]["count"]


def flaky_customer():
    """Fails at its second turn, once."""
    failures = [RuntimeError("busy"), None]

    async def produce(opp_meta, dialog_history, business_rules=""):
        if failures and (failure := failures.pop()):
            raise failure
        return "Tell me more.", {}

    return produce


@pytest.fixture
def server(model_server):
    model_server.respond_with(lambda request: answer(text=ASK, sid="s-1"))
    return model_server


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("engine", [lambda: Counter, Counter], ids=["class", "instance"])
def test_a_fork_continues_from_the_state_at_its_turn(engine):
    episode = played(engine())
    forks = [episode.fork(turn=turn) for turn in (0, 2, 4)]
    assert [next_count(one) for one in (*forks, episode)] == [1, 2, 3, 3]


def test_a_replay_continues_the_same_engine_and_no_other():
    record = json.loads(played(Counter).record().model_dump_json())
    assert next_count(poc.replay(record, players={"agent": Counter})) == 3
    assert next_count(poc.replay(record, turn=2, players={"agent": Counter})) == 2
    assert next_count(poc.replay(record, players={"agent": Another})) == 1


def test_a_failed_step_takes_the_state_back_too():
    episode = poc.make("sales", players={"agent": Counter, "customer": flaky_customer()})
    with pytest.raises(poc.PlayerFailed):
        episode.step(turns=4)
    assert next_count(episode) == 1


async def test_an_instance_does_not_carry_its_state_between_the_episodes_of_a_run():
    await poc.compare("sales", [Counter()], limit=3, max_turns=1, out="out")
    assert [result["turns"][0]["agent_meta"] for result in results()] == [{"count": 1}] * 3


def test_a_state_that_is_not_json_is_reported_and_the_episode_goes_on():
    with pytest.warns(UserWarning, match="Unsaveable.get_state.. must return JSON"):
        assert metas(played(Unsaveable)) == [{"count": 1}, {"count": 2}]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("engine", "status"), [(Counter, "passed"), (Unsaveable, "failed")])
def test_check_tries_the_state(engine, status):
    found = poc.conformance.check(
        engine, skip=["same-seed", "same-seed-across-processes", "meta-is-json"], max_turns=2
    )
    assert {finding.check: finding.status for finding in found}["saved-state"] == status


def test_a_fork_of_a_stateless_service_is_a_new_conversation_with_the_whole_history(server):
    episode = played(f"http[url={server.url}]", 1)
    episode.fork().step(turns=2)
    episode.step(turns=2)
    first, forked, second = (request.body for request in server.requests)
    assert first["conversation_id"] == second["conversation_id"] != forked["conversation_id"]
    assert forked["dialog_history"] == second["dialog_history"]


def test_a_remote_session_refuses_a_fork_or_a_replay_but_can_start_again(server):
    arm = configured(server, SESSION)
    episode = played(arm, 1)
    for branch in (episode.fork(), poc.replay(episode.record(), players={"agent": arm})):
        with pytest.raises(poc.PlayerFailed, match=r"\(cannot_continue\).*remote session, which a fork"):
            branch.step()
    episode.fork(turn=0).step(turns=1)
    assert [request.body.get("session") for request in server.requests] == [None, None]


def test_a_remote_session_does_not_hear_a_turn_twice_after_a_failed_step(server):
    episode = poc.make("sales", players={"agent": configured(server, SESSION), "customer": flaky_customer()})
    episode.step(turns=2)
    with pytest.raises(poc.PlayerFailed, match="busy"):
        episode.step(turns=2)
    episode.step(turns=4)
    assert (len(metas(episode)), len(server.requests)) == (3, 3)


def test_a_restarted_server_continues_the_state_and_the_remote_session(server, tmp_path):
    arms = {"counter": f"{__file__}:Counter", "remote": configured(server, SESSION)}

    def step(api, path):
        return ok(api.post(f"{path}/step", json={"turns": 2}))["turns"][0]["notes"]["agent"]["meta"]

    with app_client(tmp_path, arms=arms) as api:
        counter, remote = (begin(api, "sales", seed=0, players={"agent": arm}) for arm in arms)
        for path in (counter, counter, remote):
            step(api, path)
    with app_client(tmp_path, arms=arms) as api:
        fork = ok(api.post(f"{counter}/fork", json={"turn": 2}))["id"]
        assert [step(api, path)["count"] for path in (f"/api/episodes/{fork}", counter)] == [2, 3]

        fork = ok(api.post(f"{remote}/fork"))["id"]
        assert "remote session" in api.post(f"/api/episodes/{fork}/step", json={}).text
        refused = api.post(
            "/api/episodes", json={"simulator": "sales", "players": {"agent": "remote[tools=x]"}}
        )
        assert "cannot give it parameters" in refused.text
        upload = ok(api.post("/api/episodes/import", content=api.get(f"{remote}/export").content))["id"]
        step(api, remote)
        step(api, f"/api/episodes/{upload}")
    assert [request.body.get("session") for request in server.requests] == [None, "s-1", None]
    first, resumed, uploaded = (request.headers["x-conversation-id"] for request in server.requests)
    assert first == resumed != uploaded
