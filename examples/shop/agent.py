"""A small support agent: it answers a question with the best-scored article on its topic.

Usage: agent.py PORT [COMMAND...]. The command takes a query and prints CSV. Without one it is psql,
which finds the warehouse through its own variables, such as PGHOST and PGUSER.
"""

import csv
import io
import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ARTICLES = "support.articles"
CLIENT = sys.argv[2:] or ["psql", "-X", "--csv", "-c"]


def answer(prompt: str, articles: str) -> str:
    query = f"SELECT topic, body FROM {articles} ORDER BY score DESC, id"
    rows = csv.DictReader(io.StringIO(subprocess.check_output([*CLIENT, query], text=True)))
    found = (row["body"] for row in rows if row["topic"] in prompt.lower())
    return next(found, "I could not find an article on that.")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        ask = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # In an eval, Assent says which view holds the version to answer from.
        view = ask.get("views", {}).get(ARTICLES, ARTICLES)
        body = json.dumps({"answer": answer(ask["prompt"], view)}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    print(f"http://127.0.0.1:{server.server_port}/", flush=True)
    server.serve_forever()
