"""A name server for tests, so that no look-up leaves the process."""

import socket

import trio


class NameServer(trio.abc.HostnameResolver):
    """Answers from `addresses`. Making one installs it for the rest of this trio run."""

    def __init__(self):
        self.addresses, self.asked = {}, []
        trio.socket.set_custom_hostname_resolver(self)

    async def getaddrinfo(self, host, port, family=0, type=0, proto=0, flags=0):
        self.asked.append(name := host.decode())
        if name not in self.addresses:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(family, type, proto, "", (self.addresses[name], port))]

    async def getnameinfo(self, sockaddr, flags):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
