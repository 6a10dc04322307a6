/** The parts of the server's protocol that the extension uses. docs/protocol.md describes them. */

export type Mode = "plan" | "default" | "auto-edit" | "auto" | "yolo";
export type Decision = "allow" | "deny" | "ask";

export interface Model {
  baseUrl: string;
  name: string;
  key?: string;
}

/** A place in a settings file. Lines count from 1. */
export interface Source {
  file: string;
  line: number;
}

/** A rule or hint, and where it was written. */
export interface Placed extends Source {
  text: string;
}

export interface ApproveParams {
  sessionId: string;
  tool: string;
  input: object;
  cwd?: string;
  shell?: "bash" | "cmd" | "powershell";
  classifierInput?: object;
  ask?: "editor" | "caller" | "nobody";
  agent?: string;
}

export interface ApproveResult {
  id: string;
  decision: Decision;
  via: string;
  message?: string;
  rule?: string;
}

interface Judgement {
  decision: Decision;
  via: string;
  reason: string;
  rule?: Placed;
  suggestedRules: string[];
  micros: number;
}

export interface Activity extends Judgement {
  id: string;
  time: string;
  sessionId: string;
  agent: string;
  folder: string;
  tool: string;
  summary: string;
  answer?: "approved" | "rejected" | "withdrawn";
  canAllowOnce: boolean;
}

export interface Prompt {
  id: string;
  agent: string;
  reason: string;
  summary: string;
  message: string;
  call: string;
  cut: boolean;
  actions: string[];
}

export interface SettingsFile {
  path: string;
  scope: "system-defaults" | "system" | "user" | "workspace";
  exists: boolean;
  broken: boolean;
}

export interface Folder {
  path: string;
  trusted: boolean;
  files: SettingsFile[];
}

export interface Modes {
  mode: Mode;
  /** The sessions whose mode differs from the server's. */
  sessions: { sessionId: string; mode: Mode }[];
}

export interface Status extends Modes {
  trusted: boolean;
  model: { state: "ready" | "unset" | "down"; name: string; problem?: string };
  brokenFiles: string[];
  journalProblem?: string;
  folders: Folder[];
}

export interface Policy extends Folder {
  allow: Placed[];
  suspended: Placed[];
  ask: Placed[];
  deny: Placed[];
  hints: { allow: Placed[]; softDeny: Placed[]; hardDeny: Placed[] };
  environment: Placed[];
  classifyAllShell: boolean;
  includeDirectories: string[];
  model: { name: string; nameFrom: string; baseUrl: string; baseUrlFrom: string; keyFrom: string; problem?: string };
}

type NoParams = Record<string, never>;

/** Each request under `automode/`, with its params and its result. */
export interface Requests {
  approve: [ApproveParams, ApproveResult];
  resolve: [{ id: string; approved: boolean }, null];
  check: [{ tool: string; input: object; cwd?: string }, Judgement & { effects: string[] }];
  status: [NoParams, Status];
  setMode: [{ mode: Mode }, null];
  setTrust: [{ trusted: boolean }, null];
  setModel: [{ model: Model | null }, null];
  testModel: [{ model?: Model }, { ok: boolean; model: string; millis: number; problem?: string }];
  policy: [NoParams, { folders: Policy[] }];
  allowOnce: [{ id: string }, null];
  alwaysAllow: [{ id: string; file: string; preview?: boolean }, { rules: string[]; warnings: string[] }];
}
