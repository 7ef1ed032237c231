//! The flags that say who may connect.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use crate::server::transport::{Access, TlsFiles};

#[derive(Args)]
pub struct AccessFlags {
    /// On loopback, let this user in too, beside ours and root
    #[arg(long, value_name = "NAME", conflicts_with_all = ["allow_anyone", "tls_cert"])]
    allow_user: Vec<String>,
    /// Let in whoever can connect, to run any code as our user
    #[arg(long, conflicts_with = "tls_cert")]
    allow_anyone: bool,
    /// Speak TLS on the port, with the certificate in this PEM file
    #[arg(long, value_name = "FILE", requires_all = ["tls_key", "tls_client_cert"])]
    tls_cert: Option<PathBuf>,
    /// The private key of --tls-cert, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Let in only the clients whose certificates are in this PEM file
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_client_cert: Option<PathBuf>,
    /// What FitNesse passes for SLIM_SSL. The value names a Java class, so it is of no use here.
    #[arg(long, hide = true)]
    ssl: Option<OsString>,
}

impl AccessFlags {
    pub fn access(self) -> Access {
        let files = self.tls_cert.zip(self.tls_key).zip(self.tls_client_cert);
        Access {
            other_users: self.allow_user,
            anyone: self.allow_anyone,
            tls: files.map(|((certificate, key), client_certificates)| TlsFiles {
                certificate,
                key,
                client_certificates,
            }),
            client_speaks_tls: self.ssl.is_some(),
        }
    }
}

/// Clap would read FitNesse's `-ssl` as `-s sl`.
pub fn respell_ssl(word: impl Into<OsString>) -> OsString {
    Some(word.into()).filter(|word| word != "-ssl").unwrap_or_else(|| "--ssl".into())
}
