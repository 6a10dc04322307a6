// OpenAI-compatible endpoints on loopback that answer as they are told.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const blockReason = "the script says no";

async function listen(handle) {
  const server = createServer(async (request, response) => handle(await json(request), response, request.headers));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/v1`;
}

/** The classifier. Set `answer` to "allow", "block" or "down". */
export async function scriptedClassifier() {
  const model = { answer: "allow", reason: blockReason, requests: [] };
  model.url = await listen((body, response, headers) => {
    model.requests.push({ text: JSON.stringify(body), authorization: headers.authorization });
    const content = JSON.stringify({ thinking: "", shouldBlock: model.answer === "block", reason: model.reason });
    const choices = [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }];
    response.writeHead(model.answer === "down" ? 500 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(model.answer === "down" ? { error: { message: "scripted outage" } } : { choices }));
  });
  return model;
}

/** An agent's model, which calls one tool and ends the turn once it has the result. Returns its URL. */
export function scriptedAgentModel(name, input) {
  return listen(({ messages }, response) => {
    const call = { index: 0, id: "call_1", type: "function", function: { name, arguments: JSON.stringify(input) } };
    const choice = messages.some(({ role }) => role === "tool")
      ? { delta: { role: "assistant", content: "Done." }, finish_reason: "stop" }
      : { delta: { role: "assistant", tool_calls: [call] }, finish_reason: "tool_calls" };
    const chunk = { id: "scripted", object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
}
