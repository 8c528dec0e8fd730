"""A reverse proxy on loopback that ends TLS, as one in front of a deployment would."""

import asyncio
import itertools
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

_SELF_SIGNED = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"


@contextmanager
def tls_proxy(folder, *urls):
    """Its own URL. Each request goes to the next of `urls`, with `Host` kept and X-Forwarded-For added."""
    key, certificate = folder / "proxy.key", folder / "proxy.pem"
    subprocess.run(
        [*_SELF_SIGNED.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    ports = itertools.cycle([urlsplit(url).port for url in urls])

    async def serve(reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            lines = (await reader.readuntil(b"\r\n\r\n")).rstrip().split(b"\r\n")
            if b"upgrade: websocket" not in map(bytes.lower, lines):
                lines = [line for line in lines if not line.lower().startswith(b"connection:")]
                lines.append(b"Connection: close")
            replies, requests = await asyncio.open_connection("127.0.0.1", next(ports))
            requests.write(b"\r\n".join([*lines, b"X-Forwarded-For: 127.0.0.1", b"", b""]))
            await asyncio.gather(_copy(reader, requests), _copy(replies, writer))
        writer.close()

    started, running = threading.Event(), {}

    async def run():
        server = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls)
        running.update(
            port=server.sockets[0].getsockname()[1], stop=asyncio.get_running_loop().create_future()
        )
        started.set()
        await running["stop"]
        server.close()

    thread = threading.Thread(target=lambda: asyncio.run(run()), daemon=True)
    thread.start()
    assert started.wait(30)
    try:
        yield f"https://127.0.0.1:{running['port']}"
    finally:
        running["stop"].get_loop().call_soon_threadsafe(running["stop"].set_result, None)
        thread.join(30)


async def _copy(reader, writer):
    try:
        with suppress(OSError):
            while chunk := await reader.read(2**16):
                writer.write(chunk)
                await writer.drain()
    finally:
        writer.close()
