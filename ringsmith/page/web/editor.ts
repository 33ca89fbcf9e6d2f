// The design's text: a clear text area over a coloured copy, which also shows the mistakes.

import { byId, html, prose } from "./dom";
import type { Mistake } from "./protocol";

const area = byId<HTMLTextAreaElement>("text");

/** Its groups are a comment and a word that starts a statement, in either language. */
const MARKED =
  /(\/\/.*)|\b(ring|param|require|assume|var|fixed|stage|coin|let|token|kind|transit|rule|legal|goal|output|reads|uniform|fn|mut|if|else|match|loop|while|for|return|enum|struct|const|module|endmodule|input|wire|reg|assign|always|begin|end)\b/;

export function coloured(line: string): (Node | string)[] {
  return line.split(MARKED).map((part, index) => {
    const style = ["", "comment", "keyword"][index % 3];
    return style && part ? html("span", { class: style }, part) : (part ?? "");
  });
}

function goTo({ line, column }: Mistake): void {
  const above = area.value.split("\n").slice(0, line - 1);
  const at = above.reduce((total, text) => total + text.length + 1, column - 1);
  area.focus();
  area.setSelectionRange(at, at + 1);
}

export function text(): string {
  return area.value;
}

export function show(source: string, mistakes: Mistake[] = []): void {
  if (area.value !== source) {
    area.value = source;
    area.closest(".scroller")?.scrollTo(0, 0);
  }
  const lines = area.value.split("\n").map((line, index) => {
    const reason = mistakes.find((mistake) => mistake.line === index + 1)?.reason;
    const code = html("span", { class: "code" }, ...coloured(line));
    return reason
      ? html("div", { class: "wrong", "data-reason": reason }, code)
      : html("div", {}, code);
  });
  const items = mistakes.map((mistake) => {
    const place = html("b", {}, `Line ${mistake.line}: `);
    const link = html("button", { type: "button" }, place, ...prose(mistake.reason));
    link.onclick = () => goTo(mistake);
    return html("li", {}, link);
  });
  byId("lines").replaceChildren(...lines);
  byId("mistakes").replaceChildren(...items);
  area.ariaInvalid = `${mistakes.length > 0}`;
}
