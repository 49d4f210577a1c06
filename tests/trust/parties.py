"""The people around a record: a signer with a real SSH key, and a timestamp authority run by openssl."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

CONFIG = """
[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
[stamper]
keyUsage = critical, digitalSignature
extendedKeyUsage = critical, timeStamping
[tsa]
default_tsa = settings
[settings]
serial = serial
signer_cert = stamper.pem
signer_key = stamper.key
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = sha256
"""


class Signer:
    def __init__(self, folder, name, kind="ed25519", passphrase=""):
        self.name, self.key = f"{name}@example.com", Path(folder, name)
        subprocess.run(
            ["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-C", name, "-f", self.key], check=True
        )
        self.public = self.key.with_suffix(".pub")

    def allowed(self, options=""):
        """An allowed-signers file that lists this key alone."""
        path = self.key.with_suffix(".signers")
        path.write_text(" ".join(filter(None, (self.name, options, self.public.read_text()))))
        return path


class Authority:
    """`openssl ts -reply` behind a loopback server. With `chain`, it sends an intermediate certificate."""

    def __init__(self, folder, *, chain=False):
        self.folder, self.chain = Path(folder), chain
        self.folder.mkdir(parents=True)
        (self.folder / "config").write_text(CONFIG)
        self.root = self.folder / "root.pem"
        self._certify("root", "authority", None)
        if chain:
            self._certify("middle", "authority", "root")
            (self.folder / "chain.pem").write_bytes(
                (self.folder / "middle.pem").read_bytes() + self.root.read_bytes()
            )
        self._certify("stamper", "stamper", "middle" if chain else "root")
        self.queries = []
        self.answer = lambda query: (200, {}, self.reply(query))

    def _openssl(self, *words):
        subprocess.run(["openssl", *words], cwd=self.folder, check=True, capture_output=True)

    def _certify(self, name, extensions, issuer):
        self._openssl(
            *("req", "-config", "config", "-x509", "-extensions", extensions, "-days", "36500", "-nodes"),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", f"/CN=crucible test {name}"),
            *("-keyout", f"{name}.key", "-out", f"{name}.pem"),
            *(("-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key") if issuer else ()),
        )

    def reply(self, query):
        (self.folder / "query").write_bytes(query)
        chain = ("-chain", "chain.pem") if self.chain else ()
        self._openssl("ts", "-reply", "-config", "config", "-queryfile", "query", "-out", "reply", *chain)
        return (self.folder / "reply").read_bytes()

    def __enter__(self):
        authority = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                authority.queries.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
                status, headers, body = authority.answer(authority.queries[-1])
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        self.options = {"tsa": self.url, "tsa_root": self.root}
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
