"""Runs servers and makes sockets as other users, on a private network if need be."""

import contextlib
import os
import socket
import subprocess
import sys

from support.slim import BINARY

NEEDS = (
    "These tests act as several users, and make a private network. Run them as root, or where "
    "`unshare --net --map-root-user --map-auto true` works, which needs newuidmap and /etc/subuid."
)

# Holds the namespaces open. A new network's loopback interface is down at first.
_HOLDER = """
import fcntl, socket, struct, sys
if "--net" in sys.argv:
    SIOCSIFFLAGS, IFF_UP = 0x8914, 1
    fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
print("ready", flush=True)
sys.stdin.read()
"""

# A socket stays its maker's, whoever uses it afterwards.
_SOCKET_MAKER = """
import os, socket, sys
os.seteuid(int(sys.argv[1]))
made = socket.socket(int(sys.argv[2]))
socket.send_fds(socket.socket(fileno=0), [b"x"], [made.fileno()])
"""


class Machine(contextlib.ExitStack):
    """If we are not root, a user namespace makes us so."""

    def __init__(self, private_network=False):
        super().__init__()
        network, is_root = ["--net"] * private_network, os.geteuid() == 0
        users = [] if is_root else ["--map-root-user", "--map-auto"]
        holder = ["unshare", *network, *users, sys.executable, "-Ic", _HOLDER, *network]
        holder = self._start(holder, stdin=subprocess.PIPE)
        assert holder.stdout.readline() == "ready\n", NEEDS
        users = [] if is_root else ["--user", "--preserve-credentials"]
        self._enter = ["nsenter", f"--target={holder.pid}", *network, *users]

    def _start(self, command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
        process = self.enter_context(subprocess.Popen(command, **options))
        self.callback(process.terminate)
        return process

    def serve(self, *words, user=0, wrapper=(), **options):
        """Starts slim-bridge on a free port, and gives its process, whose stdout is its log."""
        become = ["setpriv", f"--reuid={user}", *wrapper]
        # By descriptor, as another user may not be allowed into its folder.
        with BINARY.open("rb") as binary:
            command = [*self._enter, *become, f"/proc/self/fd/{binary.fileno()}", *words, "0"]
            server = self._start(command, pass_fds=[binary.fileno()], **options)
        notice = server.stdout.readline()
        assert "listening on" in notice, notice
        server.port = int(notice.rpartition(":")[2])
        return server

    def socket(self, user, family=socket.AF_INET):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            maker = [sys.executable, "-ISc", _SOCKET_MAKER, str(user), str(family.value)]
            subprocess.run([*self._enter, *maker], stdin=theirs, check=True)
            (descriptor,) = socket.recv_fds(ours, 1, 1)[1]
        return self.enter_context(socket.socket(fileno=descriptor))

    def connect(self, port, user, address="127.0.0.1"):
        connection = self.socket(user, socket.AF_INET6 if ":" in address else socket.AF_INET)
        connection.connect((address, port))
        return connection
