"use strict";
// The pages can be read without this. It computes no mathematics: every curve is in the page.

const ROW_HEIGHT = 34; // of the graph, roughly, in pixels

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const stepCount = (count) => `${count || "no"} step${count > 1 ? "s" : ""}`;

function fragment() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return "";
  }
}

// index.html#ID leads to the step, whichever page it is on.
function forward() {
  const link = all(".dots a").find((dot) => dot.dataset.step === fragment());
  if (link) location.replace(link.href);
}

function folding() {
  const button = document.getElementById("unfold");
  button?.addEventListener("click", () => {
    const open = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", open);
    button.textContent = open ? "Fold every proof" : "Unfold every proof";
    for (const proof of all("details.proof")) proof.open = open;
  });
  // Paper cannot be unfolded, and an erratum must not be missed there.
  addEventListener("beforeprint", () => all("details.erratum").forEach((e) => (e.open = true)));
}

function explorer(figure) {
  const sliders = all("input", figure);
  const panels = all(".panel", figure).map((panel) => ({
    title: panel.querySelector(".title"),
    lines: all(".moving path", panel),
    ...JSON.parse(panel.querySelector("script").textContent),
  }));
  function update() {
    let setting = 0;
    for (const slider of sliders) {
      const values = JSON.parse(slider.dataset.values);
      setting = setting * values.length + slider.valueAsNumber;
      slider.nextElementSibling.textContent = values[slider.valueAsNumber];
      slider.setAttribute("aria-valuetext", values[slider.valueAsNumber]);
    }
    for (const { title, lines, frames, paths } of panels) {
      const [escapedTitle, ...chosen] = frames[setting];
      title.innerHTML = escapedTitle;
      lines.forEach((line, i) => line.setAttribute("d", paths[chosen[i]]));
    }
  }
  figure.addEventListener("input", update);
  addEventListener("pageshow", update); // after Back, the browser moves the sliders without an event
  update();
}

function search(form) {
  const [box, status, list] = form.children;
  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("−", "-").toLowerCase();
  // "55", "(55)" and "Eq. 55" all name (55).
  const bare = (name) => folded(name).replace(/^eq(uation)?\.?\s*(?=\(?[a-z]?\d)|[()]/g, "");
  const steps = all("li", list).map((row) => ({
    row,
    names: JSON.parse(row.dataset.names).map(bare),
    words: folded(row.dataset.words),
  }));
  const links = () => all("li:not([hidden]) > a", list);

  function update() {
    const query = box.value.trim();
    const words = folded(query).split(/\s+/);
    const named = steps.filter((step) => step.names.includes(bare(query)));
    const nearly = steps.filter((step) => step.names.some((name) => words.every((word) => name.includes(word))));
    const mentioning = steps.filter((step) => words.every((word) => step.words.includes(word)));
    const found = new Set(query ? [...named, ...nearly, ...mentioning] : []);
    for (const step of steps) step.row.hidden = !found.has(step);
    list.prepend(...[...found].map((step) => step.row));
    status.textContent = query && `Found ${stepCount(found.size)}.`;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    links()[0]?.click();
  });
  form.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move) return;
    event.preventDefault();
    const stops = [box, ...links()];
    stops[stops.indexOf(event.target) + move]?.focus();
  });
  box.addEventListener("input", update);
  form.hidden = false;
}

function graph(root) {
  const canvas = root.querySelector("svg");
  const nodes = new Map();
  for (const row of all(".node", root)) nodes.set(row.dataset.step, { row, below: [], above: [] });
  for (const node of nodes.values()) {
    node.below = JSON.parse(node.row.dataset.depends).map((id) => nodes.get(id)).filter(Boolean);
    node.cites = JSON.parse(node.row.dataset.cites);
    for (const other of node.below) other.above.push(node);
  }
  const bar = document.getElementById("chosen");
  const caption = document.getElementById("chosen-text");
  const unchosen = caption.textContent;
  let chosen;

  function reach(start, direction) {
    const found = new Set(start ? start[direction] : []);
    for (const node of found) for (const next of node[direction]) found.add(next);
    return found;
  }

  function draw() {
    const gutter = canvas.getBoundingClientRect();
    const shown = [...nodes.values()].filter((node) => !node.row.hidden);
    for (const node of shown) {
      const box = node.row.getBoundingClientRect();
      node.y = box.top + box.height / 2 - gutter.top;
    }
    const edges = shown.flatMap((to) => to.below.filter((from) => !from.row.hidden).map((from) => [from, to]));
    const longest = edges.reduce((most, [from, to]) => Math.max(most, Math.abs(to.y - from.y)), 300);
    const arcs = document.createDocumentFragment();
    for (const node of shown) node.arcs = [];
    for (const [from, to] of edges) {
      // Longer arcs swing wider, so that they nest. A cubic reaches 3/4 of the way to its handles.
      const share = Math.log1p(Math.abs(to.y - from.y) / ROW_HEIGHT) / Math.log1p(longest / ROW_HEIGHT);
      const swing = ((gutter.width - 4) / 0.75) * share;
      const x = gutter.width;
      const arc = document.createElementNS(canvas.namespaceURI, "path");
      arc.setAttribute("d", `M${x} ${from.y}C${x - swing} ${from.y} ${x - swing} ${to.y} ${x} ${to.y}`);
      arc.classList.toggle("cited", to.cites.includes(from.row.dataset.step));
      if (chosen) arc.classList.add(to.row.classList.contains("above") ? "above" : "below");
      from.arcs.push(arc);
      to.arcs.push(arc);
      arcs.append(arc);
    }
    canvas.replaceChildren(arcs);
  }

  function choose(node) {
    chosen = node;
    root.style.marginTop = "";
    const below = reach(chosen, "below");
    const above = reach(chosen, "above");
    for (const node of nodes.values()) {
      node.row.hidden = Boolean(chosen) && node !== chosen && !below.has(node) && !above.has(node);
      node.row.classList.toggle("below", below.has(node));
      node.row.classList.toggle("above", above.has(node));
      node.row.setAttribute("aria-current", node === chosen);
    }
    for (const section of all("section", root)) section.hidden = !section.querySelector(".node:not([hidden])");
    bar.classList.toggle("active", Boolean(chosen));
    caption.textContent = unchosen;
    if (chosen) {
      const label = chosen.row.querySelector(".label").textContent;
      caption.textContent = `${label} rests on ${stepCount(below.size)} and supports ${stepCount(above.size)}.`;
      document.getElementById("chosen-link").href = chosen.row.href;
    }
    draw();
  }

  // The row stays under the pointer, so that a second click meets the same step.
  function chooseInPlace(node) {
    const top = () => node.row.getBoundingClientRect().top;
    const before = top();
    choose(node);
    scrollBy(0, top() - before);
    // Too few rows may be left above it for scrolling alone.
    if (before - top() >= 1) root.style.marginTop = `${before - top()}px`;
  }

  function followAddress() {
    const node = nodes.get(fragment().replace(/^from-/, ""));
    if (node === chosen) return;
    const anchor = node ?? chosen;
    choose(node);
    anchor.row.scrollIntoView({ block: "center" });
  }

  for (const [id, node] of nodes) {
    // The first click chooses a step; the second follows its link.
    node.row.addEventListener("click", (event) => {
      if (node === chosen || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (event.detail) chooseInPlace(node); // a key has no pointer
      location.hash = `from-${encodeURIComponent(id)}`;
    });
    const light = (on) => () => node.arcs?.forEach((arc) => arc.classList.toggle("lit", on));
    for (const event of ["pointerenter", "focus"]) node.row.addEventListener(event, light(true));
    for (const event of ["pointerleave", "blur"]) node.row.addEventListener(event, light(false));
  }
  const showAll = () => (location.hash = "all");
  document.getElementById("show-all").addEventListener("click", showAll);
  addEventListener("keydown", (event) => event.key === "Escape" && chosen && showAll());
  addEventListener("hashchange", followAddress);
  new ResizeObserver(draw).observe(root);
  followAddress();
}

forward();
addEventListener("hashchange", forward);
folding();
all("figure.explorer").forEach(explorer);
all("#search").forEach(search);
all("#graph").forEach(graph);
