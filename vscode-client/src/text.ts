/** Turns data into text that VS Code shows as it is. */

/**
 * Returns one line in which nothing acts or hides. The server does this for most of what agents and models write;
 * session names, paths and error messages arrive raw. Inert text comes back unchanged.
 */
export function inert(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (hidden) => `\\u{${(hidden.codePointAt(0) ?? 0).toString(16)}}`)
    .replaceAll("](", "] (");
}

/** Like inert, for quick picks and the status bar, which would draw the shell's `$(rm)` as an icon or as nothing. */
export function inertLabel(text: string): string {
  return inert(text).replaceAll("$(", "$\u200b(");
}

/** Shortens text to at most `limit` characters, ending in an ellipsis if any were dropped. */
export function clip(text: string, limit: number): string {
  const characters = Array.from(text);
  return characters.length <= limit ? text : characters.slice(0, limit - 1).join("") + "…";
}

/** A Markdown link, for a notification, that runs a command with one argument. */
export function commandLink(label: string, command: string, argument: unknown): string {
  const query = encodeURIComponent(JSON.stringify([argument])).replaceAll(")", "%29");
  return `[${label}](command:${command}?${query})`;
}

export function duration(micros: number): string {
  if (micros >= 999_500) return `${(micros / 1e6).toFixed(1)} s`;
  return micros >= 9950 ? `${Math.round(micros / 1000)} ms` : `${Math.max(micros / 1000, 0.1).toFixed(1)} ms`;
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}
