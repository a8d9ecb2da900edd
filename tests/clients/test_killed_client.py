import subprocess
import sys

import pytest

# Starts a server as a client does, and dies without a word, at once or after the handshake.
CLIENT = """
import os, signal, subprocess, sys
server = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
if sys.argv[1] == "connected":
    server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\\n')
    server.stdin.flush()
    assert server.stdout.readline()
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.parametrize("moment", ["starting", "connected"])
def test_nothing_outlives_a_killed_client(moment, real_models, program):
    command = [sys.executable, "-c", CLIENT, moment, program, "serve"]
    # Every descendant inherits standard error, so it closes only when the last has ended.
    done = subprocess.run(command, stderr=subprocess.PIPE, timeout=60)
    assert done.returncode == -9
    assert b"Traceback" not in done.stderr
