// Watches the server while a page is open. It says when the server is lost, and recovers when it is back.
import { call, isServerAnswering, troubles } from "./api.js";
import { announce } from "./dialog.js";
import { fill, h } from "./dom.js";
import { storedKey } from "./session.js";
import { button } from "./widgets.js";

/** In milliseconds: the pause between tries at a lost server, and between looks at one that is there. */
const [retryPause, lookPause] = [1500, 20_000];

export function watchConnection() {
  const banner = document.getElementById("connection");
  let retrying;

  async function retry() {
    clearTimeout(retrying);
    const isBack = await isServerAnswering();
    clearTimeout(retrying);
    if (!banner.hasChildNodes()) return;
    if (!isBack) {
      retrying = setTimeout(retry, retryPause);
      return;
    }
    fill(banner);
    announce("The server is back.");
    for (const failed of document.querySelectorAll(".retry")) failed.click();
    look();
  }

  troubles.addEventListener("lost", () => {
    if (banner.hasChildNodes()) return;
    fill(
      banner,
      h(
        "span",
        null,
        h("strong", null, "The connection to the server is lost."),
        " It may be restarting. This page will carry on when it is back.",
      ),
      button("Try now", retry),
    );
    retrying = setTimeout(retry, retryPause);
  });

  /**
   * A page that is left open must not go on showing students once its key is revoked. Any trouble comes as an event.
   */
  function look() {
    if (storedKey() && !document.hidden && !banner.hasChildNodes()) call("GET", "me").catch(() => {});
  }
  setInterval(look, lookPause);
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", look);
}
