"""A small support agent: it answers a question with the best-scored article on its topic.

Usage: agent.py PORT. It finds the warehouse through psql's own variables, such as PGHOST and PGUSER.
"""

import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ARTICLES = "support.articles"

QUERY = """
SELECT body FROM :articles
WHERE to_tsvector('english', :'prompt') @@ plainto_tsquery('english', topic)
ORDER BY score DESC, id LIMIT 1
"""


def answer(prompt: str, articles: str) -> str:
    variables = ["-v", "ON_ERROR_STOP=1", "-v", f"articles={articles}", "-v", f"prompt={prompt}"]
    found = subprocess.run(
        ["psql", "-XAt", *variables], input=QUERY, text=True, stdout=subprocess.PIPE, check=True
    )
    return found.stdout.strip() or "I could not find an article on that."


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
