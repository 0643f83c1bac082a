"""A running `signaldesk serve`."""

import json
import re
import urllib.error
import urllib.request

import psutil


class Served:
    def __init__(self, desk):
        self.process = desk.spawn("serve", "--port", 0)
        self.url = re.search(r"http://127\.0\.0\.1:\d+", self.process.stdout.readline().decode())[0]
        self.token = desk.home.token.read_text("utf-8")

    def call(self, method, path, body=None, status=200, token=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": "application/json"}
        try:
            response = urllib.request.urlopen(
                urllib.request.Request(self.url + path, data, headers, method=method), timeout=60
            )
        except urllib.error.HTTPError as error:
            response = error
        with response:
            content = response.read()
        assert response.status == status, content
        return json.loads(content) if response.headers.get_content_type() == "application/json" and content else content

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def say(self, text, status=200, **more):
        return self.call("POST", "/office/messages", {"chat_id": "c", "sender_id": "u", "text": text, **more}, status)

    def workers(self):
        return [child for child in psutil.Process(self.process.pid).children() if child.status() != "zombie"]
