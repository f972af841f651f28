"""query.py SOURCE DESTINATION: asks for tables once, and prints the addresses that come back."""

import socket
import sys
from contextlib import suppress

from zeroconf import DNSAddress, DNSIncoming, DNSOutgoing, DNSQuestion

POINTER, INTERNET = 12, 1

source, destination = sys.argv[1:]
query = DNSOutgoing(0)
query.add_question(DNSQuestion("_p2pgolf._tcp.local.", POINTER, INTERNET))
addresses = set()
# A query from a port other than 5353 is answered at once, and to the asker alone.
with socket.socket(type=socket.SOCK_DGRAM) as sock, suppress(TimeoutError):
    sock.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(source))
    sock.settimeout(1)
    sock.sendto(query.packets()[0], (destination, 5353))
    while True:
        for record in DNSIncoming(sock.recv(9000)).answers():
            if isinstance(record, DNSAddress):
                addresses.add(socket.inet_ntoa(record.address))
print(*sorted(addresses))
