/** The model chosen in the editor: its endpoint is a machine setting, and its key a secret. */
import * as vscode from "vscode";

import type { Model } from "./protocol";
import type { Server } from "./server";
import { duration, inert } from "./text";
import { command, showError, withProgress } from "./workbench";

const section = "automode.model";

/** A key is stored under its endpoint, so that it does not follow an edit of the setting to another one. */
function secretName(baseUrl: string): string {
  return `key for ${baseUrl}`;
}

function configured(): Model {
  const settings = vscode.workspace.getConfiguration(section);
  return { baseUrl: settings.get("baseUrl", "").trim(), name: settings.get("name", "").trim() };
}

export async function readModel(secrets: vscode.SecretStorage): Promise<Model | undefined> {
  const { baseUrl, name } = configured();
  if (!baseUrl || !name) return undefined;
  try {
    return { baseUrl, name, key: await secrets.get(secretName(baseUrl)) };
  } catch (error) {
    showError(error); // A locked keyring must not keep the guard from starting.
    return { baseUrl, name };
  }
}

async function writeModel(secrets: vscode.SecretStorage, model: Model | undefined): Promise<void> {
  const settings = vscode.workspace.getConfiguration(section);
  await secrets.delete(secretName(configured().baseUrl));
  if (model?.key) await secrets.store(secretName(model.baseUrl), model.key);
  await settings.update("baseUrl", model?.baseUrl, vscode.ConfigurationTarget.Global);
  await settings.update("name", model?.name, vscode.ConfigurationTarget.Global);
}

export function registerModel(server: Server, secrets: vscode.SecretStorage): vscode.Disposable {
  // Changes come in bursts. One at a time, the last one sent is the last one read.
  let sent = Promise.resolve();
  const send = (): Promise<void> =>
    (sent = sent.then(async () => server.setModel(await readModel(secrets))).catch(showError));
  const save = async (model: Model | undefined): Promise<void> => {
    await writeModel(secrets, model);
    await send();
  };
  return vscode.Disposable.from(
    secrets.onDidChange(send),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(section) && send()),
    command("setUpModel", async () => {
      let model = await askModel(await readModel(secrets));
      while (model) {
        const result = await test(server, model);
        if (result.ok) {
          await save(model);
          void vscode.window.showInformationMessage(`${result.text} It now reviews calls.`);
          return;
        }
        const options = { modal: true, detail: result.text };
        const again = await vscode.window.showErrorMessage(
          "The test call failed, so nothing was saved.",
          options,
          "Edit",
        );
        model = again && (await askModel(model));
      }
    }),
    command("testModel", async () => {
      const { ok, text } = await test(server, undefined);
      if (ok) void vscode.window.showInformationMessage(text);
      else if (await vscode.window.showErrorMessage(text, "Set Up the Model")) {
        await vscode.commands.executeCommand("automode.setUpModel");
      }
    }),
    command("forgetModel", async () => {
      await save(undefined);
      void vscode.window.showInformationMessage("The model now comes from Qwen Code's settings and environment.");
    }),
  );
}

async function test(server: Server, model: Model | undefined): Promise<{ ok: boolean; text: string }> {
  const result = await withProgress("Testing the model", (token) => server.request("testModel", { model }, token));
  return {
    ok: result.ok,
    text: inert(result.problem ?? `${result.model} answered in ${duration(result.millis * 1000)}.`),
  };
}

async function askModel(previous: Model | undefined): Promise<Model | undefined> {
  const ask = async (step: number, options: vscode.InputBoxOptions): Promise<string | undefined> =>
    (
      await vscode.window.showInputBox({ title: `Set Up the Model (${step}/3)`, ignoreFocusOut: true, ...options })
    )?.trim();

  const baseUrl = await ask(1, {
    prompt: "The base URL of an OpenAI-compatible endpoint.",
    placeHolder: "https://api.openai.com/v1, or http://localhost:11434/v1 for Ollama",
    value: previous?.baseUrl,
    validateInput: (text) =>
      /^https?:\/\/\S+$/i.test(text.trim()) ? undefined : "Enter a URL that starts with https:// or http://.",
  });
  if (!baseUrl) return undefined;
  const name = await ask(2, {
    prompt: "The model's name. A small, fast one suits best.",
    value: previous?.name,
    validateInput: (text) => (text.trim() ? undefined : "Enter the model's name."),
  });
  if (!name) return undefined;
  const key = await ask(3, {
    prompt: "The API key, or nothing if the endpoint needs none. It is kept in VS Code's secret storage.",
    value: baseUrl === previous?.baseUrl ? previous.key : undefined,
    password: true,
  });
  return key === undefined ? undefined : { baseUrl, name, key };
}
