"""Model APIs on loopback, whose replies come from a test, one request at a time."""

import json
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

LAST_WORD = "Done."


@dataclass
class Call:
    tool: str
    arguments: dict | str


class ScriptedModel(ThreadingHTTPServer):
    """Puts each request in `requests`, and holds it open until `replies` has a Call, or None to end the turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.replies = Queue(), Queue()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply_to(self, request):
        self.requests.put(request)
        return self.replies.get()

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.partition("?")[0].endswith(self.server.endpoint):
            self.send_error(404)
            return
        events = self.server.events(self.server.reply_to(request))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class AnthropicMessages(ScriptedModel):
    endpoint = "/v1/messages"
    conversation = "messages"

    def events(self, call):
        if call:
            block = {"type": "tool_use", "id": new_id("toolu"), "name": call.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORD}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "scripted", "content": []}
        return [
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]


class OpenAIResponses(ScriptedModel):
    endpoint = "/responses"
    conversation = "input"

    def events(self, call):
        if call:
            item = {"type": "custom_tool_call", "call_id": new_id("call"), "name": call.tool, "input": call.arguments}
        else:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORD}]}
        response = {"id": new_id("resp")}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]


class ChatCompletions(ScriptedModel):
    endpoint = "/chat/completions"
    conversation = "messages"

    def reply_to(self, request):
        """A request with no tools is a question on the side, such as the session's title."""
        return super().reply_to(request) if request.get("tools") else None

    def events(self, call):
        if call:
            function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
            delta = {"tool_calls": [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]}
        else:
            delta = {"content": LAST_WORD}
        chunk = {"id": new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
        return [
            chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": None}]},
            chunk | {"choices": [end], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}},
        ]


class GeminiContent(ScriptedModel):
    endpoint = ":streamGenerateContent"
    conversation = "contents"

    def events(self, call):
        part = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else {"text": LAST_WORD}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"
