//! Our key, and the certificates by which we know our clients.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{self, WebPkiSupportedAlgorithms, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, Error, ServerConfig,
    SignatureScheme,
};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct TlsFiles {
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub client_certificates: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot use {} for TLS: {cause}", .file.display())]
pub struct FileError {
    file: PathBuf,
    cause: String,
}

impl TlsFiles {
    pub fn load(&self) -> Result<ServerConfig, FileError> {
        #[expect(deprecated, reason = "it has no post-quantum key exchange, but is quick to build")]
        let provider = Arc::new(ring::default_provider());
        let chain = certificates(&self.certificate)?;
        let key: PrivateKeyDer = read_pem(&self.key, "unencrypted private key")?.remove(0);
        let clients = Arc::new(PinnedClients {
            certificates: certificates(&self.client_certificates)?,
            algorithms: provider.signature_verification_algorithms,
        });
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|it| it.with_client_cert_verifier(clients).with_single_cert(chain, key))
            .map_err(|error| match error {
                Error::InconsistentKeys(_) => {
                    format!("it is not the key of {}", self.certificate.display())
                }
                other => format!("{other}. Use RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519"),
            })
            .map_err(|cause| FileError { file: self.key.clone(), cause })?;
        // With no session to resume, every client shows its certificate.
        config.send_tls13_tickets = 0;
        Ok(config)
    }
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, FileError> {
    let certificates = read_pem(file, "certificate")?;
    if certificates.iter().any(|it| ParsedCertificate::try_from(it).is_err()) {
        let cause = "a certificate in it is damaged, or older than X.509 version 3".into();
        return Err(FileError { file: file.into(), cause });
    }
    Ok(certificates)
}

/// At least one.
fn read_pem<T: PemObject>(file: &Path, kind: &str) -> Result<Vec<T>, FileError> {
    let failure = |cause| FileError { file: file.into(), cause };
    let bytes = fs::read(file).map_err(|cause| failure(cause.to_string()))?;
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
    match T::pem_slice_iter(text).collect::<Result<Vec<_>, _>>() {
        Ok(found) if !found.is_empty() => Ok(found),
        _ => Err(failure(format!("it holds no {kind} in PEM form (\"-----BEGIN ...\")"))),
    }
}

/// Accepts exactly these certificates, whoever signed them and whatever their dates.
#[derive(Debug)]
struct PinnedClients {
    certificates: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ClientCertVerifier for PinnedClients {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        certificate: &CertificateDer,
        _intermediates: &[CertificateDer],
        _now: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        if !self.certificates.contains(certificate) {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
