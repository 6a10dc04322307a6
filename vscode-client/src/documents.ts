import * as vscode from "vscode";

const scheme = "automode";

export interface Page {
  text: string;
  links?: vscode.DocumentLink[];
}

/** Read-only pages of plain text, in which nothing is rendered and long lines wrap. */
export class Documents implements vscode.Disposable {
  private readonly pages = new Map<string, Page>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: (uri) => this.pages.get(uri.path)?.text ?? "This page has expired.",
    }),
    vscode.languages.registerDocumentLinkProvider(
      { scheme },
      { provideDocumentLinks: ({ uri }) => this.pages.get(uri.path)?.links },
    ),
  );

  dispose(): void {
    this.registrations.dispose();
  }

  /** Opens a page under a title, which also identifies it. */
  async show(title: string, page: Page, language = "automode-text"): Promise<void> {
    this.update(title, page);
    const document = await vscode.workspace.openTextDocument(vscode.Uri.from({ scheme, path: title }));
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, language), {
      preview: false,
    });
  }

  update(title: string, page: Page): void {
    this.pages.set(title, page);
    this.changed.fire(vscode.Uri.from({ scheme, path: title }));
  }

  isOpen(title: string): boolean {
    return tabs(title).length > 0;
  }

  async close(title: string): Promise<void> {
    if (this.pages.delete(title)) await vscode.window.tabGroups.close(tabs(title), true);
  }
}

function tabs(title: string): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(
      ({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === scheme && input.uri.path === title,
    );
}
