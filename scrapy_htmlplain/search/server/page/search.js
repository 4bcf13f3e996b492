// Whatever comes from the index goes into the page as text, never as markup.

const TYPING_PAUSE_MS = 80;
const PATIENCE_MS = 30_000;
const LAST_OFFSET = 1000; // The server's limit.
const FILTERS = ["prefix", "language"];
const LINKED_SCHEMES = ["http:", "https:"];
const HINT = "Type a few words or a question. The arrow keys choose a result, and Enter opens it.";

const form = document.querySelector("form");
const box = form.elements.q;
const [status, list, more, retry, template] = ["status", "hits", "more", "retry", "hit"].map((id) =>
  document.getElementById(id),
);

let request = new AbortController();
let timer;
let shownQuery = null;

function parameters() {
  const inAddress = new URLSearchParams(location.search);
  const pairs = [["q", box.value], ...FILTERS.map((name) => [name, inAddress.get(name)])];
  return new URLSearchParams(pairs.filter(([, value]) => value));
}

async function ask(offset, signal) {
  let reply, answer;
  try {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);
    reply = await fetch(`search?${parameters()}&offset=${offset}`, { signal: limited });
    answer = await reply.json();
  } catch {
    throw new Error("The search server does not answer.");
  }
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}

async function search(offset = 0) {
  clearTimeout(timer);
  request.abort();
  const { signal } = (request = new AbortController());
  const query = box.value.trim();
  document.title = query ? `${query} – Search` : "Search";
  // The address keeps the query, so that Back from a result returns to the list.
  history.replaceState(null, "", `${location.pathname}?${parameters()}`.replace(/\?$/, ""));
  try {
    const answer = query ? await ask(offset, signal) : { hits: [] };
    if (!signal.aborted) show(query, answer, offset);
  } catch (error) {
    if (!signal.aborted) fail(error.message);
  }
}

function show(query, { hits, corrected, has_more: hasMore }, offset) {
  const items = hits.map(item);
  if (offset) list.append(...items);
  else list.replaceChildren(...items);
  if (offset) items[0]?.querySelector("a").focus();
  const count = list.children.length;
  const found = `${hasMore ? "The first " : ""}${count} ${count === 1 ? "page" : "pages"}`;
  if (!query) say(HINT);
  else if (!count) say(`No page matches “${query}”. Try other words, or fewer.`);
  else say(corrected ? `Searched for “${corrected}”. ${found}.` : `${found}.`);
  more.hidden = !hasMore || count > LAST_OFFSET;
  shownQuery = query;
}

function fail(message) {
  list.replaceChildren();
  more.hidden = true;
  shownQuery = null;
  say(message, true);
}

function say(message, isError = false) {
  status.textContent = message;
  status.classList.toggle("error", isError);
  retry.hidden = !isError;
}

function item({ url, title, headings, snippet, highlights }) {
  const element = template.content.firstElementChild.cloneNode(true);
  const link = element.querySelector("a");
  const name = title || url;
  const section = headings.at(-1) ?? "";
  if (URL.canParse(url) && LINKED_SCHEMES.includes(new URL(url).protocol)) link.href = url;
  else link.tabIndex = 0;
  element.querySelector(".title").textContent = name;
  element.querySelector(".section").textContent = name.includes(section) ? "" : section;
  element.querySelector(".url").textContent = url;
  element.querySelector("p").append(...highlighted(snippet, highlights));
  return element;
}

function* highlighted(snippet, highlights) {
  const characters = [...snippet]; // The offsets count code points.
  let shown = 0;
  for (const [start, end] of highlights) {
    const mark = document.createElement("mark");
    mark.textContent = characters.slice(start, end).join("");
    yield* [characters.slice(shown, start).join(""), mark];
    shown = end;
  }
  yield characters.slice(shown).join("");
}

function moveFocus(step) {
  const stops = [box, ...list.querySelectorAll("a"), more, retry].filter((stop) => !stop.hidden);
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(search, TYPING_PAUSE_MS);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (shownQuery !== box.value.trim()) await search();
  list.querySelector("a")?.focus();
});

more.addEventListener("click", () => search(shownQuery === box.value.trim() ? list.children.length : 0));
retry.addEventListener("click", () => search());

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) moveFocus(step);
  else if (["/", "Escape"].includes(event.key) && document.activeElement !== box) {
    box.focus();
    box.select();
  } else return;
  event.preventDefault();
});

box.value = new URLSearchParams(location.search).get("q") ?? box.value;
search();
