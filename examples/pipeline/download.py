"""Prints what a URL holds. The token comes from the environment, where other users cannot see it."""
import os
import sys
import urllib.error
import urllib.request

request = urllib.request.Request(sys.argv[1], headers={"Authorization": "Bearer " + os.environ["API_TOKEN"]})
try:
    with urllib.request.urlopen(request) as response:
        sys.stdout.buffer.write(response.read())
except urllib.error.URLError as error:
    sys.exit(f"{sys.argv[1]}: {error}")
