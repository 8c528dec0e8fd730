/** A new game, and the games played so far. */
import {
  api,
  badge,
  card,
  field,
  form,
  go,
  h,
  input,
  link,
  moment,
  select,
  signed,
  table,
  words,
} from "../../static/kit.js";

const LISTED = 20;
const RULES = [
  "Each round brings an event and three options. You propose one, the board votes, and the winner is carried out.",
  "A pitch can turn votes. Claim up to three things that your option is really good for. False claims cost trust.",
  "Raise the company's worth over ten rounds, and do not run out of cash.",
];

/** @param {{id: string, description: string}[]} readers */
function newGame(readers) {
  const seed = input("number", { min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: "Any" });
  const named = readers.map(({ id }) => [id, id.includes("/") ? id : words(id)]);
  const reader = select([["", "Default"], ...named]);
  const start = async () => {
    const chosen = { seed: seed.value ? seed.valueAsNumber : null, reader: reader.value || null };
    go("boardsim", { game: (await api("boardsim/reset", chosen)).info.episode_id });
  };
  return card(
    "New game",
    RULES.map((text) => h("p", "muted", text)),
    form("Take the chair", start, h("div", "grid fields", field("Seed", seed), field("Pitch reader", reader))),
  );
}

/** @param {any} game */
function row(game) {
  const { outcomes, players } = game;
  const href = link("boardsim", { game: game.id });
  const about = `${players.ceo === null ? "A person" : words(players.ceo)}, ${moment(game.created_at)}`;
  return [
    [h("a", { href }, `Seed ${game.seed}${game.parent_id ? ", a fork" : ""}`), h("p", "small muted", about)],
    outcomes.ceo
      ? badge(words(outcomes.ceo.reason), outcomes.ceo.won ? "good" : "bad")
      : badge(`Round ${game.turn + 1}`, "accent"),
    signed(game.returns.ceo),
  ];
}

export default async function lobby() {
  const [{ simulators }, { episodes, total }] = await Promise.all([
    api("api/simulators"),
    api(`api/episodes?simulator=boardsim&limit=${LISTED}`),
  ]);
  const games = card(
    "Games",
    table("Recent games", ["Game", "Status", "Worth gained"], episodes.map(row), "No games yet."),
    total > LISTED && h("a", { href: link("logs", { simulator: "boardsim" }) }, `All ${total} games`),
  );
  return h("div", "grid", newGame(simulators.find((/** @type {any} */ one) => one.id === "boardsim").readers), games);
}
