// Stands in for an agent's extension: it passes the tests' calls to the exported API, and arranges the window.
const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const vscode = require("vscode");

exports.activate = async () => {
  const guard = await vscode.extensions.getExtension("automode-ls.automode-ls").activate();
  const actions = {
    ...guard,
    pid: () => process.pid,
    folders: () => vscode.workspace.workspaceFolders?.map(({ name }) => name) ?? [],
    command: async (name) => void (await vscode.commands.executeCommand(name)),
    open: async (file) => void (await vscode.window.showTextDocument(vscode.Uri.file(file))),
    configure: (name, value) => vscode.workspace.getConfiguration().update(name, value, true),
    addFolder: (folder) => vscode.workspace.updateWorkspaceFolders(1, 0, { uri: vscode.Uri.file(folder) }),
    editor: () => {
      const { document, selection } = vscode.window.activeTextEditor;
      const line = document.lineAt(selection.active).text;
      return { file: document.fileName, language: document.languageId, text: document.getText(), line };
    },
  };
  createServer(async (request, response) => {
    const [action, ...args] = await json(request);
    const hangUp = new vscode.CancellationTokenSource();
    response.on("close", () => hangUp.cancel());
    try {
      response.end(JSON.stringify({ result: await actions[action](...args, hangUp.token) }));
    } catch (error) {
      response.end(JSON.stringify({ error: error.message }));
    }
  }).listen(process.env.DRIVER_SOCKET);
};
