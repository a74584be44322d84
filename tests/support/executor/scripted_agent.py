"""This small coding agent speaks the Agent Client Protocol. It shares no code with the product or its library.

It asks the model at OPENAI_BASE_URL, runs `shell` itself, and has every other tool from its MCP server. Its option says
how it takes a conversation up again: `resume` (the default), `load` or `never`. With `deaf` it ignores a cancellation.
With `late` each line of its output is held back for a moment, so that its calls of the server overtake them.
"""

import http.client
import json
import os
import queue
import subprocess
import sys
import threading
from pathlib import Path

OPTIONS = sys.argv[1:]
SHELL = {"name": "shell", "inputSchema": {"type": "object", "properties": {"command": {"type": "string"}}}}
CANCELLED = object()
events, permissions, writing = queue.SimpleQueue(), queue.SimpleQueue(), threading.Lock()


def send(**message):
    with writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


class Session:
    def __init__(self, name, params):
        self.name, self.cwd, self.file = name, params["cwd"], Path.home() / f"{name}.json"
        [server] = params["mcpServers"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.server = subprocess.Popen([server["command"], *server["args"]], text=True, **pipes)
        self.ask_server("initialize", protocolVersion="2025-06-18")
        self.tools = [SHELL, *self.ask_server("tools/list")["tools"]]
        self.messages = []

    def load(self):
        self.messages = json.loads(self.file.read_text())
        for call in self.messages[-1].get("tool_calls", []):
            self.add(role="tool", tool_call_id=call["id"], content="It was cut off.")

    def add(self, **message):
        self.messages.append(message)
        self.file.write_text(json.dumps(self.messages))

    def tell(self, kind, **update):
        send(method="session/update", params={"sessionId": self.name, "update": {"sessionUpdate": kind, **update}})

    def ask_server(self, method, **params):
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=self.server.stdin)
        self.server.stdin.flush()
        return json.loads(self.server.stdout.readline())["result"]

    def ask_model(self, answers):
        tools = [
            {"type": "function", "function": {"name": x["name"], "parameters": x["inputSchema"]}} for x in self.tools
        ]
        body = json.dumps({"model": os.environ["OPENAI_MODEL"], "messages": self.messages, "tools": tools})
        gateway = http.client.HTTPConnection(os.environ["OPENAI_BASE_URL"].split("/")[2])
        gateway.request(
            "POST", "/v1/chat/completions", body, {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
        )
        answers.put(json.load(gateway.getresponse()))

    def prompt(self, blocks):
        global events
        events = queue.SimpleQueue()
        self.add(role="user", content="".join(block.get("text", "[an image]") for block in blocks))
        while True:
            threading.Thread(target=self.ask_model, args=[events], daemon=True).start()
            if (answer := events.get()) is CANCELLED:
                return {"result": {"stopReason": "cancelled"}}
            if "error" in answer:
                return {"error": {"code": -32603, "message": answer["error"]["message"]}}
            self.add(**(message := answer["choices"][0]["message"]))
            self.tell("agent_message_chunk", content={"type": "text", "text": message["content"] or ""})
            if not message.get("tool_calls"):
                return {"result": {"stopReason": "end_turn"}}
            for call in message["tool_calls"]:
                self.run(call["id"], call["function"]["name"], json.loads(call["function"]["arguments"]))

    def run(self, number, name, arguments):
        title = name if name == "shell" else f"superagent/{name}"
        self.tell("tool_call", toolCallId=number, title=title, rawInput=arguments)
        if name == "shell":
            self.ask_permission(number)
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            done = subprocess.run(["bash", "-c", arguments["command"]], cwd=self.cwd, **streams)
            content, failed = {"type": "text", "text": done.stdout.decode(errors="replace")}, done.returncode
        else:
            result = self.ask_server("tools/call", name=name, arguments=arguments)
            [content, *images], failed = result["content"], result["isError"]
            content["text"] += "[an image]" * len(images)
        self.add(role="tool", tool_call_id=number, content=content["text"])
        shown = [{"type": "content", "content": content}]
        self.tell("tool_call_update", toolCallId=number, status="failed" if failed else "completed", content=shown)

    def ask_permission(self, number):
        options = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("reject_once", "allow_once")]
        params = {"sessionId": self.name, "toolCall": {"toolCallId": number}, "options": options}
        send(id=number, method="session/request_permission", params=params)
        assert permissions.get()["outcome"]["optionId"] == "allow_once"


def answer(method, params):
    global session
    if method == "initialize":
        resumes = not {"load", "never"} & set(OPTIONS)
        can = {"loadSession": "load" in OPTIONS, "sessionCapabilities": {"resume": {}} if resumes else {}}
        can["promptCapabilities"] = {"image": "images" in OPTIONS}
        return {"result": {"protocolVersion": 1, "agentCapabilities": can}}
    if method == "session/prompt":
        return session.prompt(params["prompt"])
    session = Session(params.get("sessionId") or f"session-{os.urandom(4).hex()}", params)
    if method != "session/new":
        if not session.file.exists():
            return {"error": {"code": -32002, "message": "No such session"}}
        session.load()
    if method == "session/load":
        session.tell("agent_message_chunk", content={"type": "text", "text": "All this was said before."})
    return {"result": {"sessionId": session.name}}


def serve(request):
    try:
        send(id=request["id"], **answer(request["method"], request["params"]))
    except Exception as error:  # noqa: BLE001
        print(repr(error), file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    if "late" in OPTIONS:
        slowly = 'while read -r line; do sleep 0.2; echo "$line"; done'
        sys.stdout = subprocess.Popen(["bash", "-c", slowly], stdin=subprocess.PIPE, text=True).stdin
    for request in map(json.loads, sys.stdin):
        if "method" not in request:
            permissions.put(request["result"])
        elif "id" in request:
            threading.Thread(target=serve, args=[request], daemon=True).start()
        elif "deaf" not in OPTIONS:
            events.put(CANCELLED)
