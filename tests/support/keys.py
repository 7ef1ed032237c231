"""Keys and certificates for TLS, made with openssl."""

import ssl
import subprocess


class Keys:
    """A NAME.key and a self-signed NAME.pem for `server`, `client` and `stranger`."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("server", "client", "stranger"):
            # With one subject for all, only the key tells them apart.
            request = "req -x509 -nodes -subj /CN=slim -newkey ec -pkeyopt ec_paramgen_curve:P-256"
            self.openssl(f"{request} -keyout {name}.key -out {name}.pem")

    def openssl(self, words):
        subprocess.run(["openssl", *words.split()], cwd=self.folder, check=True)

    def flags(self, cert="server.pem", key="server.key", clients="client.pem"):
        files = {"--tls-cert": cert, "--tls-key": key, "--tls-client-cert": clients}
        return [word for flag, name in files.items() for word in (flag, self.folder / name)]

    def wrap(self, connection, name="client"):
        """Makes the handshake, with that name's certificate or with none."""
        context = ssl.create_default_context(cafile=self.folder / "server.pem")
        context.check_hostname = False
        if name:
            context.load_cert_chain(self.folder / f"{name}.pem", self.folder / f"{name}.key")
        return context.wrap_socket(connection, suppress_ragged_eofs=False)
