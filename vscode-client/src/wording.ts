/** Decisions in words. */
import type { Activity } from "./protocol";
import { duration } from "./text";

const steps: Partial<Record<string, string>> = {
  "too-large": "too large to judge",
  "read-only-shell": "read-only command",
  "block-limit": "three blocks in a row",
  "policy-edit": "changes the policy",
  unavailable: "model unavailable",
};

const outcomes = {
  allow: "Allowed",
  deny: "Blocked",
  ask: "Asked",
  approved: "You allowed",
  rejected: "You rejected",
  withdrawn: "Not answered here",
};

/** The outcome, the step that decided and the time taken, as in "Blocked · deny rule · 0.2 ms". */
export function verdict({
  decision,
  answer,
  via,
  micros,
}: Pick<Activity, "decision" | "answer" | "via" | "micros">): string {
  return [outcomes[answer ?? decision], steps[via] ?? via.replaceAll("-", " "), duration(micros)].join(" · ");
}
