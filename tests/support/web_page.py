"""A real `carryover ui`, and plain HTTP requests to it."""

import http.client
import subprocess
import sys
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class WebPage:
    def __init__(self, browser=False, **options):
        command = [sys.executable, "-m", "carryover", "ui", *([] if browser else ["--no-browser"])]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        self.url = self.process.stdout.readline().strip()
        self.origin, _, self.token = self.url.partition("/?token=")
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()

    def send(self, path, form=None, headers=None):
        """A POST if there is a form. Without `headers` it has the token."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(
                "GET" if form is None else "POST",
                path,
                None if form is None else urlencode(form, doseq=True),
                {"Authorization": f"Bearer {self.token}"} if headers is None else headers,
            )
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())
        finally:
            connection.close()
