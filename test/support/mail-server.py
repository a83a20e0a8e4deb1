"""aiosmtpd on three ports: STARTTLS and implicit TLS, both with a password, and plain text.

Each mail is parsed by Python's own reader and printed as a line of JSON, after a line with the ports. A port of 0
is any free one. It refuses unknown@… for good, and busy@… once.
"""

import asyncio
import email
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

password, starttls_port, tls_port, plain_port = sys.argv[1:]
tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
tls.load_cert_chain("tls.crt", "tls.key")
turned_away = set()


class Recorder:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("unknown@"):
            return "550 No such user"
        if address.startswith("busy@") and address not in turned_away:
            turned_away.add(address)
            return "451 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        record = {
            "recipients": envelope.rcpt_tos,
            "encrypted": server.transport.get_extra_info("ssl_object") is not None,
            "headers": {name.lower(): str(value) for name, value in mail.items()},
            "text": mail.get_body(("plain",)).get_content(),
            "html": mail.get_body(("html",)).get_content(),
        }
        print(json.dumps({"mail": record}), flush=True)
        return "250 OK"


def sign_in(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"tester@example.com", password.encode()), handled=False)


async def serve():
    async def listen(port, context=None, **options):
        def session():
            return SMTP(Recorder(), hostname="localhost", authenticator=sign_in, **options)

        server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", int(port), ssl=context)
        return server.sockets[0].getsockname()[1]

    ports = {
        "starttls": await listen(starttls_port, tls_context=tls, require_starttls=True, auth_required=True),
        "tls": await listen(tls_port, tls, auth_required=True, auth_require_tls=False),
        "plain": await listen(plain_port, auth_require_tls=False),
    }
    print(json.dumps({"listening": ports}), flush=True)
    # The input ends when the test's process does, however it ends.
    await asyncio.to_thread(sys.stdin.read)


asyncio.run(serve())
