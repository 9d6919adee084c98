// Lays out the scene and carries out the commands.

import { closeMenus, draw, h, menuItem, parts, scene, selectable, tableRow } from "./controls.js";
import { arm, log } from "./journal.js";

/** @typedef {import("./journal.js").Command} Command */

/** @param {Command} command */
function part(command, key = command.label) {
  const found = parts.get(key);
  if (!found) throw new Error(`no control is called ${key}`);
  return found;
}

/** @param {Command} command @returns {HTMLElement} */
function rowsOf(command) {
  const { element } = part(command);
  return element.tBodies?.[0] ?? element;
}

/** @type {Record<string, (command: Command) => unknown>} */
const commands = {
  sync: () => {},
  // The server does it when it logs the command.
  kill: () => {},
  close: () => setTimeout(() => window.close(), 50),
  title: (c) => (document.title = c.value),
  remove: (c) => part(c).row.remove(),
  relabel: (c) => (part(c).caption.textContent = c.value),
  rich: (c) => {
    const editor = h("div", { role: "textbox", ariaMultiLine: "true", contentEditable: "true" });
    editor.innerHTML = c.value;
    editor.oninput = () => log("change", c.label, editor.innerHTML);
    part(c).element.replaceWith(editor);
  },
  enable: (c) => (part(c).element.disabled = false),
  disable: (c) => (part(c).element.disabled = true),
  focus: (c) => part(c).element.focus(),
  freeze: (c) => {
    for (const end = Date.now() + c.ms; Date.now() < end; );
  },
  set: (c) => {
    const { element } = part(c);
    if (element.type === "checkbox") element.checked = c.value === "on";
    else if (element.type === "fieldset") element.querySelector(`[value=${c.value}]`).checked = true;
    else if ("value" in element) element.value = c.value;
    else element.textContent = c.value;
  },
  insert: (c) => {
    const control = { ...scene.dialogField, kind: c.kind, label: c.label, key: c.key ?? c.label };
    part(c, c.before).row.before(draw(control));
  },
  insert_row: (c) => {
    const owner = scene.columns.flat().find(({ key }) => key === c.label);
    if (!owner) return;
    const row =
      owner.kind === "table"
        ? tableRow(owner, owner.options.map(() => c.value), c.row)
        : selectable(owner, "option", c.value);
    rowsOf(c).insertBefore(row, rowsOf(c).children[c.row]);
  },
};

/** Where a control is within the browser's window. @param {Command} command */
function locate(command) {
  const { x, y, width, height } = part(command).element.getBoundingClientRect();
  const border = (outerWidth - innerWidth) / 2;
  const top = outerHeight - innerHeight - border;
  return [x + border, y + top, width, height].map(Math.round).join(" ");
}

/** @param {Command} command */
function receive(command) {
  if (command.do === "locate") return log("done", "locate", locate(command));
  const run = () => commands[command.do](command);
  if (command.on) arm(command, run);
  else run();
  log("done", command.on ? "arm" : command.do);
}

document.title = scene.title;
if (scene.menus.length) {
  document.body.append(h("div", { role: "menubar" }, ...scene.menus.map(menuItem)));
}
const columns = scene.columns.map((column) => h("div", {}, ...column.map(draw)));
document.body.append(h("main", {}, ...columns));

addEventListener("click", closeMenus);
addEventListener("scroll", () => log("scroll", "page", String(Math.round(scrollY))));
addEventListener("keydown", (event) => {
  const held = [event.ctrlKey && "ctrl", event.altKey && "alt", event.shiftKey && "shift"];
  log("key", "", [...held.filter(Boolean), event.key.toLowerCase()].join("+"));
  if (event.key === "Escape") closeMenus();
});
await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
log("ready", "", String(scene.pid));
new EventSource("/commands").onmessage = ({ data }) => receive(JSON.parse(data));
