use crate::process::{Log, PlainOutput, Stream};

/// On pipes SLiM owns stdout, so both streams travel on stderr as tagged lines.
pub struct Tunnel;

impl Log for Tunnel {
    fn write(&self, stream: Stream, bytes: &[u8]) {
        PlainOutput.write(Stream::Stderr, &records(stream, bytes));
    }
}

/// FitNesse also ends a line at `\r`, so what follows one needs a tag of its own.
fn records(stream: Stream, mut bytes: &[u8]) -> Vec<u8> {
    let tag = match stream {
        Stream::Stdout => b"SOUT.:",
        Stream::Stderr => b"SERR.:",
    };
    let mut records = Vec::with_capacity(bytes.len() * 2 + 8);
    while !bytes.is_empty() {
        let (line, rest) =
            bytes.split_at(memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()));
        records.extend(tag);
        records.extend(line);
        records.push(b'\n');
        bytes = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
    }
    records
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_starts_a_new_record() {
        let records = records(Stream::Stdout, b"a\r\nb\rSERR.:c\n\n\xffd");
        assert_eq!(records, b"SOUT.:a\nSOUT.:b\nSOUT.:SERR.:c\nSOUT.:\nSOUT.:\xffd\n");
    }
}
