// Who can type in a pane, and the controls with which the person decides that.

import { agentTokens, tokenName } from "../daemon/access.js";
import { callIfThere } from "../daemon/connection.js";
import { element, icon, iconButton, setIcon, setText } from "../page/dom.js";
import { openMenu } from "../page/menu.js";
import { counted, legible } from "../page/wording.js";

const WRITE = "terminal:write";

const ask = (method, pane, params) => callIfThere(method, { pane: pane.pane, ...params });
const takeBack = (pane) => ask("pane.take", pane);
const toggleHold = (pane) => ask(pane.held ? "pane.release" : "pane.hold", pane);
const holdLabel = (pane) => (pane.held ? "Release the hold" : "Hold against agents");

export function ownershipItems(pane) {
  const takers = agentTokens().filter((token) => couldDrive(token, pane));
  return [
    [holdLabel(pane), () => toggleHold(pane)],
    pane.owner && [`Take back from ${tokenName(pane.owner)}`, () => takeBack(pane)],
    ...takers.map((token) => [
      `Give to ${tokenName(token)}`,
      () => ask("pane.give", pane, { token: token.id }),
    ]),
    ...pane.typists.map((token) => [
      `Pause ${tokenName(token)} everywhere`,
      () => callIfThere("token.pause", { token: token.id }),
    ]),
  ];
}

/** Whether the token could type in the pane if it were given it. */
function couldDrive({ id, capabilities, scopes, profile }, pane) {
  const inScope = scopes[WRITE]?.some((each) => each === "own" || each === pane.pane) ?? true;
  const inProfile = profile === null || profile === pane.profile;
  return id !== pane.owner?.id && capabilities.includes(WRITE) && inScope && inProfile;
}

export function createOwnership(pane) {
  const symbol = icon("person");
  const name = element("span");
  const onclick = () => openMenu(driver, [ownershipItems(pane)]);
  const driver = element("button", { class: "driver actor", onclick }, symbol, name);
  driver.ariaHasPopup = "menu";
  const take = iconButton("take", "Take back", () => takeBack(pane));
  const hold = iconButton("shield", "Hold against agents", () => toggleHold(pane));

  return {
    driver,
    buttons: [take, hold],
    update(latest) {
      pane = latest;
      const shown = describe(pane);
      setIcon(symbol, shown.icon);
      setText(name, shown.text);
      driver.dataset.kind = shown.icon;
      driver.title = driver.ariaLabel = shown.explanation;
      take.hidden = !pane.owner;
      hold.title = holdLabel(pane);
      hold.ariaPressed = pane.held;
    },
  };
}

/** A token with no scope can type in a pane that is not its own, and is named for that. */
function describe({ owner, held, runningToken, typists }) {
  if (held) return { icon: "shield", text: "Held", explanation: "Held: no agent can type here" };
  const names = typists.map(tokenName);
  const ownerTypes = typists.some(({ id }) => id === owner?.id);
  const driver = runningToken ? legible(runningToken) : ownerTypes && tokenName(owner);
  if (driver) return { icon: "key", text: driver, explanation: `Driven by the token ${driver}` };
  if (!names.length) return { icon: "person", text: "You", explanation: "Driven by you" };
  return {
    icon: "key",
    text: `You and ${names.length > 1 ? counted(names.length, "token") : names[0]}`,
    explanation: `Shared with ${names.join(", ")}. Hold the pane to keep tokens out.`,
  };
}
