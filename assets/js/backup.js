// The buttons that download a backup of the library and restore one.
import { requestRerun } from "./bridge.js";
import { button, element } from "./dom.js";
import { _, setLanguage } from "./i18n.js";
import { announceSave, libraryUrl, postToLibrary } from "./library.js";
import { dismissErrors, showNotice } from "./notices.js";

/** Show the buttons. They are rebuilt only if they must be, because the user may be choosing a file. */
export default function update({ data, parentElement }) {
  setLanguage(data.language);
  const state = `${data.secret} ${data.language.code}`;
  const oldRow = parentElement.querySelector(".gcn-backup");
  if (oldRow?.dataset.state === state) return;
  const row = element("div", { className: "gcn-backup" }, downloadButton(data.secret));
  if (data.can_restore) row.append(...restoreControls());
  row.dataset.state = state;
  oldRow?.remove();
  parentElement.append(row);
}

function downloadButton(secret) {
  const link = element("a", { href: libraryUrl(`backup/${secret}`), download: "" });
  return button(_("Download my library"), () => link.click());
}

/** Return the Restore button, and the hidden file input that it opens. */
function restoreControls() {
  const fileInput = element("input", { type: "file", accept: ".zip", hidden: true });
  fileInput.onchange = async () => {
    if (fileInput.files.length) await restore(fileInput.files[0]);
    fileInput.value = "";
  };
  const tooltip = _("Adds the entries of a backup to your library, and overwrites nothing.");
  return [button(_("Restore a backup"), () => fileInput.click(), tooltip), fileInput];
}

async function restore(file) {
  dismissErrors();
  showNotice(_("Restoring the backup…"), { seconds: 600 });
  try {
    const answer = await postToLibrary("restore", file);
    showNotice(answer.message, { seconds: 10 });
  } catch (error) {
    const message = _("The backup was not restored in full. {cause}", { cause: error.message });
    showNotice(message, { persistent: true, isError: true });
  }
  requestRerun();
  announceSave();
}
