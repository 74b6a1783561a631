// The buttons that download a backup of the library, and restore one.
import { send } from "./bridge.js";
import { notify } from "./notices.js";
import { button, element } from "./dom.js";
import { libraryAddress, otherTabs, post } from "./library.js";
import { _ } from "./i18n.js";

async function restore(file) {
  notify(_("Restoring the backup…"), false, 600);
  try {
    notify((await post("restore", file)).message, false, 10);
  } catch (error) {
    notify(_("The backup was not restored in full. {cause}", { cause: error.message }), true);
  }
  send("received");
  otherTabs.postMessage("saved");
}

function buttons({ secret, can_restore }) {
  const link = element("a", { href: libraryAddress(`backup/${secret}`), download: "" });
  const download = button(_("Download my library"), () => link.click());
  if (!can_restore) return [download];
  const chooser = element("input", { type: "file", accept: ".zip", hidden: true });
  chooser.onchange = async () => {
    if (chooser.files.length) await restore(chooser.files[0]);
    chooser.value = "";
  };
  const hint = _("Adds the entries of a backup to your library, and overwrites nothing.");
  return [download, button(_("Restore a backup"), () => chooser.click(), hint), chooser];
}

export default function ({ data, parentElement }) {
  const state = `${data.secret} ${document.documentElement.lang}`;
  const old = parentElement.querySelector(".gcn-backup");
  if (old?.dataset.state === state) return; // the user may be choosing a file
  const row = element("div", { className: "gcn-backup" }, ...buttons(data));
  row.dataset.state = state;
  old?.remove();
  parentElement.append(row);
}
