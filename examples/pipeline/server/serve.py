"""Stands in for a data service: serves readings.csv on this machine, to those who have $API_TOKEN."""
import http.server
import os
import pathlib
import sys

READINGS = pathlib.Path(__file__).with_name("readings.csv")
EXPECTED = "Bearer " + os.environ["API_TOKEN"]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != EXPECTED:
            self.send_error(401)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(READINGS.read_bytes())


server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
print(f"http://127.0.0.1:{server.server_port}/readings.csv", flush=True)
server.serve_forever()
