// The field in which the person enters a secret's value.

import { toast } from "../page/dialogs.js";
import { element } from "../page/dom.js";

export function secretField(attributes) {
  const field = element("input", { type: "password", autocomplete: "off", ...attributes });
  // A browser would join the lines of a private key without a word.
  field.onpaste = (event) => {
    if (!/[\r\n]/.test(event.clipboardData.getData("text/plain").trim())) return;
    event.preventDefault();
    toast("This value has several lines. Store it with: dinotty secret set NAME < FILE");
  };
  return field;
}
