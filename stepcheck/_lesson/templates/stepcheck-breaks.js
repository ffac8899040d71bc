"use strict";
// Break each formula that is too wide for its place.
//
// Browsers do not break MathML. So a formula is taken apart into atoms, wide brackets included,
// and the cheapest breaks are chosen, as TeX does for a paragraph. A fraction, root or exponent
// that is too wide by itself gets several lines inside it. Where no script runs, as in a notebook,
// a formula wraps only between the pieces in which mathml.py delivers it.
//
// Lengths are in pixels. All are read from the formula as it came, which is then replaced by a copy.

(() => {
  // What it costs to begin a line at each kind of joint, and the other flaws of a setting.
  const COST = { words: 0, comma: 0, relation: 15, sign: 40, operator: 110, factor: 160, opening: 200 };
  const PER_BRACKET = 90;
  const PER_LINE = 60;
  const EMPTY_LINE = 70;
  const PER_PIXEL_TOO_WIDE = 100;
  // In ems: how far a line is indented unless it begins a clause, and the width of the × before it.
  const INDENT = 0.8;
  const TIMES = 1.2;
  const TALLEST = 3.2; // in ems, of a bracket whose halves are on different lines
  const SMALLEST = 0.7; // of its size, to which a formula shrinks if breaking is not enough

  const RELATION = /^[=≠<>≤≥≈∼≔→∈]$/;
  const SIGN = /^[+−±·×]$/;
  const OPERATOR = /^([∑∏∫]|lim|max|min)$/;
  const OPENING = /^[([{⟨⌊⌈]$/;
  const CLOSING = /^[)\]}⟩⌋⌉]$/;
  const SCRIPTED = /^m(sub|sup|subsup|under|over|underover)$/;

  const width = (node) => node.getBoundingClientRect().width;
  const em = (node) => parseFloat(getComputedStyle(node).fontSize);
  const sum = (atoms) => atoms.reduce((total, atom) => total + atom.width, 0);
  const nucleus = (node) => (SCRIPTED.test(node.localName) ? nucleus(node.firstElementChild) : node);
  const isFenced = (node) => node.localName === "mrow" && node.firstElementChild?.hasAttribute("fence");

  function element(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  // The part that a node plays in its row.
  function roleOf(node) {
    const core = nucleus(node);
    const text = core.textContent;
    if (isFenced(core)) return "bracket";
    if (core.localName === "mspace" || (core.localName === "mtext" && !text.trim())) return "space";
    if (core.localName === "mtext") return "words";
    if (core.childElementCount) return "factor";
    if (core.hasAttribute("fence")) return core.nextElementSibling ? "opening" : "closing";
    if (OPENING.test(text)) return "opening";
    if (CLOSING.test(text)) return "closing";
    if (RELATION.test(text)) return "relation";
    if (SIGN.test(text)) return core.previousElementSibling && !core.hasAttribute("form") ? "sign" : "prefix";
    if (OPERATOR.test(text)) return "operator";
    if (/^[,;]$/.test(text)) return "comma";
    if (/^[/!|‖]$/.test(text)) return "glue";
    if (/^[dD]$/.test(text) && core.hasAttribute("mathvariant")) return "differential";
    return /^[A-Za-z]{2,}$/.test(text) ? "name" : "factor";
  }

  // The atoms of a row, each with the space before it. What is wide is opened or made narrower.
  function atomsOf(row, room, depth) {
    const atoms = [];
    let edge = row.getBoundingClientRect().left;
    for (const node of row.children) {
      const box = node.getBoundingClientRect();
      if (node.localName === "mrow" && !node.childElementCount) continue;
      const parts = partsOf(node, room, depth);
      parts[0].width += Math.max(box.left - edge, 0);
      atoms.push(...parts);
      edge = box.right;
    }
    return atoms;
  }

  function partsOf(node, room, depth) {
    const [first, second] = node.children;
    const inner = room - (INDENT + TIMES + 1) * em(node); // beside it, a line needs a sign or a bracket
    if (node.localName === "mrow" && first && (width(node) > inner / 2 || !isFenced(node))) {
      return atomsOf(node, room, depth + isFenced(node));
    }
    if (width(node) > inner && SCRIPTED.test(node.localName) && isFenced(first) && width(second) < inner / 2) {
      // The script of a bracket goes with its closing half.
      const atoms = atomsOf(first, room, depth + 1);
      const last = atoms.at(-1);
      const scripts = [...node.children].slice(1).map((script) => script.cloneNode(true));
      last.node = element(node.localName, {}, last.node, ...scripts);
      last.width += width(node) - width(first);
      return atoms;
    }
    if (width(node) > inner && hasLongNumerator(node, inner)) {
      // It is set as (1/b) a.
      const reciprocal = element("mfrac", {}, element("mn", {}, "1"), second.cloneNode(true));
      const front = element("mrow", {}, reciprocal, element("mspace", { width: "0.2em" }));
      return [{ node: front, width: width(second) + em(node) / 2, role: "prefix", depth }, ...atomsOf(first, room, depth)];
    }
    const whole = width(node) > inner ? narrowed(node, inner) : copy(node, room);
    return [{ ...whole, role: roleOf(node), depth }];
  }

  // Whether it is a/b with a short b, and an a that could leave the fraction with no new brackets.
  function hasLongNumerator(node, room) {
    if (node.localName !== "mfrac" || node.hasAttribute("linethickness")) return false;
    const [top, bottom] = node.children;
    const isProduct = [...top.children].every((child) => ["factor", "name", "bracket", "space"].includes(roleOf(child)));
    // After a fraction a digit would make a mixed number, and ∂f/∂x is no quotient.
    const mayLead = top.localName === "mrow" && !/^[\d∂d]/.test(top.textContent);
    return isProduct && mayLead && width(bottom) < room / 3 && em(top) === em(node);
  }

  // A bracket keeps its height when its contents go to other lines.
  function copy(node, room) {
    const copied = node.cloneNode(true);
    if (node.getAttribute("stretchy") === "true") {
      const height = (0.98 * node.getBoundingClientRect().height) / em(node);
      const size = `${width(node.parentNode) > room ? Math.min(height, TALLEST) : height}em`;
      copied.setAttribute("minsize", size);
      if (!node.parentNode.querySelector("mtable")) copied.setAttribute("maxsize", size);
    }
    return { node: copied, width: width(node) };
  }

  // A fraction, a root, a script or a table, with several lines in each part that is too wide.
  function narrowed(node, room) {
    const parts = [...node.children];
    if (!parts.length) return copy(node, room);
    if (node.localName === "mrow") return stacked([atomsOf(node, room, 0)], room, node);
    if (node.localName === "mtable") {
      // Cases are set as rows of words. The columns of a matrix must stay.
      if (node.previousElementSibling?.textContent !== "{") return copy(node, room);
      return stacked(parts.map((row) => caseAtoms(row, room)), room, node);
    }
    const widest = parts.reduce((most, part) => (width(part) > width(most) ? part : most));
    const frame = width(node) - width(widest);
    const set = parts.map((part) =>
      width(part) + frame > room && (part === widest || node.localName === "mfrac")
        ? narrowed(part, room - frame)
        : copy(part, room));
    const copied = node.cloneNode(false);
    copied.append(...set.map((part) => part.node));
    return { node: copied, width: frame + Math.max(...set.map((part) => part.width)) };
  }

  function caseAtoms(row, room) {
    const [value, condition] = [...row.children].map((cell) => atomsOf(cell, room, 0));
    const gap = { node: element("mspace", { width: "1em" }), width: em(row), role: "space", depth: 0 };
    return [...value, gap, ...(condition ?? [])];
  }

  function stacked(paragraphs, room, original) {
    const lines = paragraphs.flatMap((atoms) => linesOf(atoms, room, room, em(original), true));
    const displaystyle = getComputedStyle(original).mathStyle === "normal";
    const rows = lines.map((line) => element("mtr", {}, element("mtd", {}, line.node)));
    const node = element("mtable", { class: "lines", displaystyle }, ...rows);
    return { node, width: Math.max(...lines.map((line) => line.width)) };
  }

  // The kind of joint between two atoms, or nothing where a line must not begin.
  function joint(before, { role }, spaced) {
    if (["space", "closing", "comma", "glue"].includes(role)) return null;
    if (["relation", "sign", "prefix", "glue", "differential"].includes(before.role)) return null;
    if (before.role === "comma") return "comma";
    if (before.role === "opening") return "opening";
    if (["words", "relation", "sign"].includes(role)) return role;
    if (before.role === "words") return "opening";
    // f(x) is no product, and a bracket after a letter may be just that.
    const applied = before.role === "name" || (before.role === "factor" && /^(mi|msub)$/.test(nucleus(before.node).localName));
    if (applied && !spaced && ["bracket", "opening"].includes(role)) return null;
    if (before.role === "operator" || role === "differential") return "opening";
    return role === "operator" ? "operator" : "factor";
  }

  // Each place at which a line may begin, with its cost and what the line is then led by.
  function breaksOf(atoms, size, hanging) {
    const breaks = [{ at: 0, cost: 0, lead: 0 }];
    let before = atoms[0];
    let inCondition = false; // which holds together as if it were in brackets
    atoms.forEach((atom, at) => {
      const kind = at && joint(before, atom, before !== atoms[at - 1]);
      if (kind) {
        const depth = Math.min(before.depth, atom.depth) + (inCondition && COST[kind] > 0);
        const times = ["factor", "operator"].includes(kind);
        const indent = hanging || depth || COST[kind] >= COST.sign ? INDENT : 0;
        const cost = COST[kind] + PER_BRACKET * depth;
        breaks.push({ at, cost, times, indent, lead: (indent + (times ? TIMES : 0)) * size });
      }
      if (atom.role !== "space") before = atom;
      if (!atom.depth) inCondition = atom.role === "words" || (inCondition && atom.node.textContent !== ";");
    });
    return breaks;
  }

  function linesOf(atoms, firstRoom, room, size, hanging) {
    const breaks = [...breaksOf(atoms, size, hanging), { at: atoms.length, cost: 0 }];
    const offsets = [0];
    for (const atom of atoms) offsets.push(offsets.at(-1) + atom.width);
    breaks[0].total = 0;
    for (const [number, end] of breaks.entries()) {
      for (const start of breaks.slice(0, number)) {
        const available = start.at ? room : firstRoom;
        const spare = available - start.lead - (offsets[end.at] - offsets[start.at]);
        const looseness = end.at === atoms.length ? 0 : EMPTY_LINE * (spare / available) ** 2;
        const total = start.total + end.cost + PER_LINE + (spare < 0 ? -spare * PER_PIXEL_TOO_WIDE : looseness);
        if (!(total >= end.total)) Object.assign(end, { total, start });
      }
    }
    const lines = [];
    for (let end = breaks.at(-1); end.start; end = end.start) {
      const { at, indent, times, lead } = end.start;
      const own = atoms.slice(at, end.at);
      // The space also makes a leading sign a binary one.
      const front = at ? [element("mspace", { width: `${indent}em` }), element("mrow", {})] : [];
      if (times) front.push(element("mo", {}, "×"));
      lines.unshift({ node: element("mrow", {}, ...front, ...own.map((atom) => atom.node)), width: lead + sum(own) });
    }
    return lines;
  }

  // The formula's lines, or nothing if it fits on one.
  function broken(formula, { room, hang }) {
    const pieces = [...formula.querySelectorAll("math")];
    if (pieces.reduce((total, piece) => total + width(piece), 0) <= room + hang) return null;
    const atoms = pieces.flatMap((piece) => atomsOf(piece.firstElementChild, room, 0));
    return linesOf(atoms, room + hang, room, em(pieces[0]), false).flatMap(({ node }, number) => {
      const line = Object.assign(document.createElement("span"), { className: "line" });
      line.append(pieces[0].cloneNode(false));
      line.firstChild.append(node);
      return number ? [document.createElement("br"), line] : [line];
    });
  }

  function placeIn(block) {
    const style = getComputedStyle(block);
    const room = block.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight) - 1;
    return { room, hang: -parseFloat(style.textIndent) };
  }

  const formulasIn = new Map(); // by the block that holds them
  const rooms = new Map(); // for which each block was last set
  const originals = new Map(); // the pieces of each formula that was set again

  // Reading and writing take turns over all blocks at once, since each turn costs a layout.
  function fit(blocks) {
    const places = blocks.map((block) => ({ block, ...placeIn(block) }));
    const changed = places.filter(({ block, room }) => room > 0 && room !== rooms.get(block));
    const jobs = changed.flatMap((place) => formulasIn.get(place.block).map((formula) => ({ formula, place })));
    for (const { block, room } of changed) rooms.set(block, room);
    for (const { formula } of jobs.filter((job) => originals.has(job.formula))) {
      formula.replaceChildren(...originals.get(formula));
      formula.style.fontSize = "";
      originals.delete(formula);
    }
    const set = jobs.map((job) => ({ ...job, lines: broken(job.formula, job.place) })).filter((job) => job.lines);
    for (const { formula, lines } of set) {
      originals.set(formula, [...formula.childNodes]);
      formula.replaceChildren(...lines);
    }
    const scales = set.map(({ lines, place: { room, hang } }) =>
      Math.min(...lines.map((line, number) => (room + (number ? 0 : hang)) / width(line))));
    set.forEach(({ formula }, i) => {
      // A little more, since not all of a formula shrinks in proportion.
      if (scales[i] < 1) formula.style.fontSize = `${Math.max(scales[i] * 0.98, SMALLEST)}em`;
    });
  }

  for (const formula of document.querySelectorAll(".maths")) {
    const block = formula.closest(".gist, .action, p, div, td");
    if (!formulasIn.has(block)) formulasIn.set(block, []);
    formulasIn.get(block).push(formula);
  }
  // A block changes its width when the window does, and when it is first shown.
  const observer = new ResizeObserver((entries) =>
    requestAnimationFrame(() => fit(entries.map((entry) => entry.target))));
  document.fonts.load('1em "Lesson Math"').finally(() => {
    for (const block of formulasIn.keys()) observer.observe(block);
  });
})();
