// Every piece of text in the window that is too small, lies over another, or is cut off.
(smallest) => {
  const faults = [];
  const pieces = [];
  const walker = document.createTreeWalker(document.querySelector(".stApp, body > main"), NodeFilter.SHOW_TEXT);
  const isUnseen = (node) => {
    const { color, fill, fillOpacity } = getComputedStyle(node);
    return node instanceof SVGElement ? fill === "none" || fillOpacity === "0" : /, 0\)$/.test(color);
  };
  while (walker.nextNode()) {
    const [text, parent] = [walker.currentNode.data.replaceAll("\u200b", "").trim(), walker.currentNode.parentElement];
    if (!text || parent.closest("style, a[href^='#'], [data-testid*=Skip], .katex-mathml, .hoverlayer, .gcn-notices, [data-testid=stIconMaterial]")) continue;
    if (!parent.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || isUnseen(parent)) continue;
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    const plot = parent.closest(".gcn-plot, .gcn-overlay, .figure > .plot");
    const zoom = plot ? plot.getBoundingClientRect().width / plot.offsetWidth : 1;
    // An index or an exponent goes with the size of the symbol that it belongs to.
    const base = parent.closest("text, .katex") ?? parent;
    const size = zoom * parseFloat(getComputedStyle(base).fontSize);
    if (size < smallest - 0.1) faults.push(`${size.toFixed(1)} px: ${text}`);
    for (const box of range.getClientRects()) {
      // A line's box is taller than its letters.
      const [top, bottom] = [box.top + 0.22 * box.height, box.bottom - 0.18 * box.height];
      if (box.width) pieces.push({ text, base, plot, left: box.left + 0.5, right: box.right - 0.5, top, bottom });
    }
  }
  // A formula on a slide is an image, with the size of its type in its style.
  for (const formula of document.querySelectorAll("img.formula")) {
    const size = parseFloat(formula.style.fontSize);
    if (size < smallest - 0.1) faults.push(`${size.toFixed(1)} px: ${formula.alt}`);
    const { left, right, top, bottom } = formula.getBoundingClientRect();
    pieces.push({ text: formula.alt, base: formula, left, right, top, bottom });
  }
  const whole = { left: 0, top: 0, right: innerWidth, bottom: smallest ? innerHeight : Infinity };
  const leaves = (box, { left, right, top, bottom }) =>
    box.left < left - 1 || box.right > right + 1 || box.top < top - 1 || box.bottom > bottom + 1;
  pieces.forEach((one, i) => {
    if (leaves(one, whole) || (one.plot && leaves(one, one.plot.getBoundingClientRect()))) faults.push(`cut: ${one.text}`);
    for (const other of pieces.slice(0, i)) {
      const meets = one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
      if (meets && one.base !== other.base) faults.push(`overlap: ${one.text} | ${other.text}`);
    }
  });
  for (const stage of document.querySelectorAll(".gcn-chart, .gcn-canvas")) {
    if (leaves(stage.getBoundingClientRect(), whole)) faults.push("cut: a figure");
  }
  return [...new Set(faults)];
}
