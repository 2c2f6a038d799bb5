// Building the page from elements and text nodes. Nothing in the viewer parses markup.

/**
 * An element of index.html, which has to be of this class.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new TypeError(`No such element: #${id}`);
  return /** @type {T} */ (found);
}

/**
 * An element. Attributes that begin with "on" are listeners, and strings become text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

/** One of the symbols in index.html. */
export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.append(document.createElementNS(svg.namespaceURI, "use"));
  setIcon(svg, name);
  return svg;
}

export function setIcon(svg, name) {
  svg.firstElementChild.setAttribute("href", `#icon-${name}`);
}

export function iconButton(name, label, onclick) {
  const attributes = { type: "button", class: "ghost", title: label, "aria-label": label, onclick };
  return element("button", attributes, icon(name));
}

/** Leaves equal text alone, and with it a selection in it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * A function that shows items as the children of `parent`. `create(item)` gives a view:
 * `{ element, update(item), dispose?() }`. Views last as long as their keys, so focus stays.
 */
export function keyedList(parent, keyOf, create) {
  const views = new Map();
  return (items) => {
    const keys = new Set(items.map(keyOf));
    for (const [key, view] of views) {
      if (keys.has(key)) continue;
      view.dispose?.();
      view.element.remove();
      views.delete(key);
    }
    items.forEach((item, index) => {
      const key = keyOf(item);
      if (!views.has(key)) views.set(key, create(item));
      const view = views.get(key);
      const occupant = parent.children[index] ?? null;
      if (occupant !== view.element) parent.insertBefore(view.element, occupant);
      view.update(item);
    });
  };
}

export function setBox(target, box) {
  for (const [side, pixels] of Object.entries(box)) target.style[side] = `${pixels}px`;
}

/** The second click of a double click would repeat an action, or hit what the first uncovered. */
export function ignoreSecondClicks() {
  let first = null;
  const filter = (event) => {
    const button = event.target.closest("button");
    if (event.detail < 2) first = button;
    if (event.detail < 2 || !button) return;
    const meant = event.type === "dblclick" || button.classList.contains("repeats");
    if (meant && button === first) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", filter, { capture: true });
  addEventListener("dblclick", filter, { capture: true });
}
