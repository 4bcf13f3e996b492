// Whatever comes from the index goes into the page as text, never as markup.

const TYPING_PAUSE_MS = 80;
const PATIENCE_MS = 30_000;
const STEP = 10;
const MOST_AT_ONCE = 100; // The server's limits.
const LAST_OFFSET = 1000;
const FILTERS = { prefix: "under", language: "in the language" };
const LINKED_SCHEMES = ["http:", "https:"];
const HINT = "Type a few words or a question. The arrow keys choose a result, and Enter opens it.";
// Behind a proxy, the page's own path may lack its last slash.
const ENDPOINT = `${location.origin}${location.pathname.replace(/\/?(index\.html)?$/, "")}/search`;

const form = document.querySelector("form");
const box = form.elements.q;
const [status, filter, list, more, retry, template] = [
  "status", "filter", "hits", "more", "retry", "hit",
].map((id) => document.getElementById(id));

const address = new URLSearchParams(location.search);
let filters = Object.keys(FILTERS)
  .map((name) => [name, address.get(name)])
  .filter(([, value]) => value);
let request = new AbortController();
let timer;
let shownQuery = null;

const links = () => [...list.querySelectorAll("a")];
const quoted = (words) => words.map((word) => `“${word}”`).join(", ");

function parameters(query, others) {
  const pairs = [["q", query], ...filters, ...Object.entries(others)];
  return new URLSearchParams(pairs.filter(([, value]) => value));
}

// The address and the history keep the list as it is, so that Back from a result returns to it.
function remember(query, shown, state = null) {
  const kept = parameters(query, { shown: shown > STEP && shown });
  const path = `${location.origin}${location.pathname}`;
  history.replaceState(state, "", `${path}?${kept}`.replace(/\?$/, ""));
}

async function ask(query, offset, limit, signal) {
  let reply, answer;
  try {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);
    reply = await fetch(`${ENDPOINT}?${parameters(query, { offset, limit })}`, { signal: limited });
    answer = await reply.json();
  } catch {
    throw new Error("The search server does not answer.");
  }
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}

async function askFor(query, offset, count, signal) {
  const hits = [];
  let answer;
  do {
    answer = await ask(query, offset + hits.length, Math.min(count - hits.length, MOST_AT_ONCE), signal);
    hits.push(...answer.hits);
  } while (answer.has_more && answer.hits.length && hits.length < count);
  return { ...answer, hits };
}

async function search(offset = 0, count = STEP) {
  clearTimeout(timer);
  request.abort();
  const { signal } = (request = new AbortController());
  const typed = box.value;
  const query = typed.trim();
  document.title = query ? `${query} – Search` : "Search";
  if (!offset) remember(typed, count);
  try {
    const answer = query ? await askFor(typed, offset, count, signal) : { hits: [] };
    if (signal.aborted) return;
    show(query, answer, offset);
    remember(typed, list.children.length);
  } catch (error) {
    if (!signal.aborted) fail(error.message, offset);
  }
}

function searchMore() {
  search(shownQuery === box.value.trim() ? list.children.length : 0);
}

function show(query, answer, offset) {
  const items = answer.hits.map(item);
  const wasOnButton = [more, retry].includes(document.activeElement);
  if (offset) list.append(...items);
  else replaceKeepingSelection(items);
  if (wasOnButton) items[0]?.querySelector("a").focus();
  if (!offset) scrollTo(0, 0);
  say(query ? summary(query, answer, list.children.length) : HINT);
  more.hidden = !answer.has_more || list.children.length > LAST_OFFSET;
  shownQuery = query;
}

// The arrow keys may have chosen a result while these were on their way.
function replaceKeepingSelection(items) {
  const chosen = document.activeElement;
  const place = links().indexOf(chosen);
  list.replaceChildren(...items);
  if (place < 0) return;
  const same = links().find((link) => link.href && link.href === chosen.href);
  (same ?? links()[place] ?? links().at(-1) ?? box).focus({ preventScroll: true });
}

function summary(query, { corrected, also_searched: also, missing, has_more: hasMore }, count) {
  if (!count) return `No page matches “${query}”. Try other words, or fewer.`;
  return [
    corrected && `Searched for “${corrected}”.`,
    also.length && `Also searched for ${quoted(also)}.`,
    missing.length && `No page has ${quoted(missing)}.`,
    `${hasMore ? "The first " : ""}${count} ${count === 1 ? "page" : "pages"}.`,
  ].filter(Boolean).join(" ");
}

function fail(message, offset) {
  const wasOnMore = document.activeElement === more;
  if (!offset) {
    replaceKeepingSelection([]);
    shownQuery = null;
  }
  more.hidden = true;
  say(message, true);
  if (wasOnMore) retry.focus();
}

function say(message, isError = false) {
  status.textContent = message;
  status.classList.toggle("error", isError);
  retry.hidden = !isError;
}

function showFilters() {
  const phrases = filters.map(([name, value]) => `${FILTERS[name]} “${value}”`);
  filter.querySelector("span").textContent = `Only pages ${phrases.join(" and ")}.`;
  filter.hidden = !filters.length;
}

function item({ url, title, headings, snippet, highlights, language }) {
  const element = template.content.firstElementChild.cloneNode(true);
  const link = element.querySelector("a");
  const name = title || url;
  const section = headings.at(-1) ?? "";
  if (URL.canParse(url) && LINKED_SCHEMES.includes(new URL(url).protocol)) link.href = url;
  else link.tabIndex = 0;
  element.lang = language ?? ""; // Empty means unknown, rather than this page's English.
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
  const stops = [box, ...links(), more, retry].filter((stop) => !stop.hidden);
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(search, TYPING_PAUSE_MS);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const query = box.value.trim();
  if (shownQuery !== query) await search();
  if (document.activeElement === box && box.value.trim() === query) links()[0]?.focus();
});

more.addEventListener("click", searchMore);
retry.addEventListener("click", searchMore);

filter.querySelector("button").addEventListener("click", () => {
  filters = [];
  showFilters();
  box.focus();
  search();
});

list.addEventListener("click", ({ target }) => {
  const place = links().indexOf(target.closest("a"));
  remember(box.value, list.children.length, { place, scrolled: scrollY });
});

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

const left = history.state;
const shown = Math.min(Math.max(parseInt(address.get("shown")) || 0, STEP), LAST_OFFSET + STEP);
box.value = address.get("q") ?? box.value;
showFilters();
await search(0, shown);
if (left) {
  links()[left.place]?.focus({ preventScroll: true });
  scrollTo(0, left.scrolled);
}
