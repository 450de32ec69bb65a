"""Keeping an RTSP connection to the host that was named.

FFmpeg follows a redirect to any host, and has no option against it. So it is given a port on
loopback, from which everything is passed on to the camera, and back unless it is a redirect.
"""

import asyncio
import re
import socket
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from urllib.parse import SplitResult, urlsplit

_USUAL_PORTS = {"rtsp": 554, "rtsps": 322}
_CHUNK_BYTES = _MOST_REPLY_BYTES = 2**16
# FFmpeg skips a block that begins with $, which could hide the start of a header from us.
_REDIRECT = re.compile(rb"(?<!content-)location:|^\$", re.IGNORECASE | re.MULTILINE)
_REFUSAL = "it redirects to another address, which must be given in its place"


@contextmanager
def without_redirects(address: str, connect_s: float) -> Iterator[str]:
    """An address to open once, in place of this one. A failure of the relay is an OSError."""
    camera = urlsplit(address)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        relay = thread.submit(asyncio.run, _relay(listener, camera, connect_s))
        login = "".join(camera.netloc.rpartition("@")[:2])
        here = f"{login}127.0.0.1:{listener.getsockname()[1]}"
        try:
            yield camera._replace(scheme="rtsp", netloc=here).geturl()
        finally:
            relay.result()


async def _relay(listener: socket.socket, camera: SplitResult, connect_s: float) -> None:
    listener.setblocking(False)
    accepted = asyncio.get_running_loop().sock_accept(listener)
    player, _ = await asyncio.wait_for(accepted, connect_s)
    requests, to_player = await asyncio.open_connection(sock=player)
    with closing(to_player):
        port, tls = camera.port or _USUAL_PORTS[camera.scheme], _tls(camera)
        connected = asyncio.open_connection(camera.hostname, port, ssl=tls)
        replies, to_camera = await asyncio.wait_for(connected, connect_s)
        is_playing = asyncio.Event()
        upwards = asyncio.create_task(_pass_requests(requests, to_camera, is_playing))
        try:
            await _pass_replies(replies, to_player, is_playing)
        finally:
            upwards.cancel()
            to_camera.transport.abort()


def _tls(camera: SplitResult) -> ssl.SSLContext | None:
    if camera.scheme == "rtsp":
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # cameras sign their own
    return context


async def _pass_requests(
    requests: asyncio.StreamReader, to_camera: asyncio.StreamWriter, is_playing: asyncio.Event
) -> None:
    with suppress(ConnectionError):
        while request := await requests.read(_CHUNK_BYTES):
            if request.startswith(b"PLAY "):  # from then on, FFmpeg follows no redirect
                is_playing.set()
            to_camera.write(request)
    to_camera.transport.abort()


async def _pass_replies(
    replies: asyncio.StreamReader, to_player: asyncio.StreamWriter, is_playing: asyncio.Event
) -> None:
    said = b""
    with suppress(ConnectionError):
        while reply := await replies.read(_CHUNK_BYTES):
            if not is_playing.is_set():
                said += reply.replace(b"\r", b"")  # which FFmpeg drops wherever it stands
                if _REDIRECT.search(said) or len(said) > _MOST_REPLY_BYTES:
                    raise OSError(0, _REFUSAL)
            to_player.write(reply)
            await to_player.drain()
