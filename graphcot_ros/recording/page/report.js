const byId = (id) => document.getElementById(id);
const video = document.querySelector("video");
const seek = byId("seek");
const duration = Number(seek.max);
const rowsOf = (id) => [...byId(id).querySelectorAll("[data-start]")];
const [chain, steps] = [rowsOf("chain"), rowsOf("steps")];

// One scale for the whole run, with the base in view. The user's right is the arm's +y.
const extent = { side: 0.3, near: -0.08, far: 0.5 };
for (const { box: [x, y] } of graphs.flatMap((graph) => graph.nodes)) {
  extent.side = Math.max(extent.side, Math.abs(y) + 0.14);
  extent.near = Math.min(extent.near, x - 0.1);
  extent.far = Math.max(extent.far, x + 0.14);
}
const scale = Math.min(320 / extent.side, 480 / (extent.far - extent.near));
const place = ([x, y]) => [320 + y * scale, (x - extent.near) * scale];

function draw(tag, attributes, text = "") {
  const element = document.createElementNS(byId("graph").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return byId("graph").appendChild(element);
}

function drawGraph(graph, row) {
  byId("graph").replaceChildren();
  const active = (row?.dataset.nodes ?? "").split(" ").map(Number);
  const [source, relation, target] = (row?.dataset.edge ?? "").split(" ");
  const read = relation ? [[Number(source), relation, Number(target), "active"]] : [];
  const places = new Map(graph.nodes.map((node) => [node.id, place(node.box)]));
  const [cx, cy] = place([0, 0]);
  const labels = [["arm", cx, cy + 4, "relation"]];
  draw("circle", { cx, cy, r: 0.06 * scale });
  for (const { id, name, held, box: [, , depth, width, yaw] } of graph.nodes) {
    const [x, y] = places.get(id);
    draw("rect", {
      x: -width * scale / 2, y: -depth * scale / 2, width: width * scale, height: depth * scale,
      transform: `translate(${x} ${y}) rotate(${-yaw * 180 / Math.PI})`,
      class: held || active.includes(id) ? "active" : "",
    });
    labels.push([name, x, y - Math.max(width, depth) * scale / 2 - 4, ""]);
  }
  for (const [from, name, to, style = ""] of [...graph.edges, ...read]) {
    if (!places.has(from) || !places.has(to)) continue;
    const [[x1, y1], [x2, y2]] = [places.get(from), places.get(to)];
    draw("line", { x1, y1, x2, y2, class: style });
    labels.push([name, (x1 + x2) / 2, (y1 + y2) / 2, "relation"]);
  }
  const taken = [];
  for (let [text, x, y, style] of labels) {
    const half = text.length * 3.4;
    x = Math.min(Math.max(x, half), 640 - half);
    while (taken.some(([a, b, w]) => Math.abs(a - x) < w + half && Math.abs(b - y) < 13)) y += 4;
    taken.push([x, y, half]);
    draw("text", { x, y, class: style }, text);
  }
}

function show(time, chosen) {
  seek.value = time;
  byId("now").value = `${time.toFixed(1)} s`;
  byId("time").style.setProperty("--now", `${100 * time / duration}%`);
  const latest = (rows) => rows.includes(chosen) ? chosen : rows.findLast((row) => row.dataset.start <= time + 0.001);
  const current = [latest(chain), latest(steps)];
  for (const row of [...chain, ...steps]) row.classList.toggle("current", current.includes(row));
  if (graphs.length) drawGraph(graphs.findLast((graph) => graph.time <= time) ?? graphs[0], current[0]);
}

function goTo(time, row) {
  video?.pause();
  if (video) video.currentTime = time;
  show(time, row);
}

function follow() {
  if (video.paused) return;
  show(video.currentTime);
  requestAnimationFrame(follow);
}

seek.oninput = () => goTo(Number(seek.value));
for (const row of document.querySelectorAll("[data-start]")) {
  row.onclick = row.onfocus = () => goTo(Number(row.dataset.start), row);
}
for (const lane of document.querySelectorAll(".lane")) {
  lane.onclick = ({ clientX }) => goTo(duration * (clientX - lane.getBoundingClientRect().left) / lane.clientWidth);
}
byId("play").disabled = !video;
if (video) {
  byId("play").onclick = video.onclick = () => video.paused ? video.play() : video.pause();
  video.onplay = () => { byId("play").textContent = "Pause"; follow(); };
  video.onpause = () => { byId("play").textContent = "Play"; };
}
// It opens where things first went wrong.
const trouble = byId("steps").querySelector(".failed")?.closest("tr");
goTo(Number((trouble ?? chain[0])?.dataset.start ?? 0));
