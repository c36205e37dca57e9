// Talking to the server, under this tab's token.

const KEY = "tracker-seat", RETRIES = 20;
const given = new URLSearchParams(location.hash.slice(1)).get("token");

function stored(action) {
  try {
    return action();
  } catch {
    return null; // With storage switched off, the token lasts until a reload.
  }
}

export const token = given ?? stored(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY)) ?? "";
stored(() => sessionStorage.setItem(KEY, token));
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());

// A phone keeps its seat when its tab is closed. The GM's is never kept, so no new tab opens as the GM.
export const keepSeat = () => stored(() => localStorage.setItem(KEY, token));
export const pause = (ms) => new Promise((done) => setTimeout(done, ms));

export async function ask(path, { ms = 15000, headers = {}, ...rest } = {}) {
  const response = await fetch(`api/${path}`, {
    ...rest, headers: { ...headers, Authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(ms),
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
  return body;
}

// Every try has the same key, so however the connection fails, it is recorded once.
export async function send(path, body) {
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  for (let tries = 1; ; tries++) {
    try {
      return await ask(path, { method: "POST", headers, body });
    } catch (error) {
      if (error.status < 500 && error.status !== 429) throw error;
      if (tries === RETRIES) throw new Error("There was no answer. Look at the log before you try again.");
      await pause(1000);
    }
  }
}

export const command = (line) => send("command", JSON.stringify(Array.isArray(line) ? { words: line } : { line }));
