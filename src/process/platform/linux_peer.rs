//! Whose a TCP socket is, from one request to the kernel. sock_diag(7) gives the layouts.

use std::fs;
use std::io::{self, Read};
use std::net::{IpAddr, SocketAddr};

use nix::libc::{
    AF_INET, AF_INET6, AF_NETLINK, ENOENT, IPPROTO_TCP, NETLINK_SOCK_DIAG, NLM_F_REQUEST,
};
use nix::unistd::Uid;
use socket2::{Socket, Type};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const REQUEST_BYTES: u32 = 72;

// Where a reply has these, counting its header.
const KIND_AT: usize = 4;
const ERROR_AT: usize = 16;
const STATE_AT: usize = 17;
const USER_AT: usize = 80;
const INODE_AT: usize = 84;

/// ESTABLISHED, and the two FIN_WAIT states of a client that has only finished sending.
const CONNECTED_STATES: [u8; 3] = [1, 4, 5];

/// Inside a user namespace, this id stands for all users from outside it.
const OVERFLOW_USER: u32 = 65534;

/// The user whose socket on this machine is connected `from` one address `to` the other.
/// None if no process holds such a socket. IPv4 addresses must not be mapped into IPv6.
pub fn socket_owner(from: SocketAddr, to: SocketAddr) -> io::Result<Option<Uid>> {
    let mut kernel = Socket::new(AF_NETLINK.into(), Type::DGRAM, Some(NETLINK_SOCK_DIAG.into()))?;
    kernel.send(&request(from, to))?;
    let mut reply = [0; INODE_AT + 4];
    let _length = kernel.read(&mut reply)?;
    let number = |at: usize| u32::from_ne_bytes([0, 1, 2, 3].map(|byte| reply[at + byte]));
    if !reply[KIND_AT..].starts_with(&SOCK_DIAG_BY_FAMILY.to_ne_bytes()) {
        return match -number(ERROR_AT).cast_signed() {
            ENOENT => Ok(None),
            code => Err(io::Error::from_raw_os_error(code)),
        };
    }
    // Failing a connection, the kernel answers with a listener on that port. And a socket that its
    // process has closed lingers without an inode, and shows as root's.
    if !CONNECTED_STATES.contains(&reply[STATE_AT]) || number(INODE_AT) == 0 {
        return Ok(None);
    }
    if number(USER_AT) == OVERFLOW_USER && !every_user_has_an_id()? {
        return Err(io::Error::other("it is from outside this user namespace"));
    }
    Ok(Some(Uid::from_raw(number(USER_AT))))
}

fn request(from: SocketAddr, to: SocketAddr) -> Vec<u8> {
    let family = if from.is_ipv4() { AF_INET } else { AF_INET6 };
    let padded = |address: SocketAddr| match address.ip() {
        IpAddr::V4(ip) => (u128::from(ip.to_bits()) << 96).to_be_bytes(),
        IpAddr::V6(ip) => ip.octets(),
    };
    let (sequence_and_sender, any_state, any_interface, no_cookie) =
        ([0; 8], [0xff; 4], [0; 4], [0xff; 8]);
    [
        &REQUEST_BYTES.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &(NLM_F_REQUEST as u16).to_ne_bytes(),
        &sequence_and_sender,
        &[family as u8, IPPROTO_TCP as u8, 0, 0],
        &any_state,
        &from.port().to_be_bytes(),
        &to.port().to_be_bytes(),
        &padded(from),
        &padded(to),
        &any_interface,
        &no_cookie,
    ]
    .concat()
}

fn every_user_has_an_id() -> io::Result<bool> {
    let ranges = fs::read_to_string("/proc/self/uid_map")?;
    Ok(ranges.split_whitespace().nth(2).is_some_and(|count| count.parse() == Ok(u32::MAX)))
}
