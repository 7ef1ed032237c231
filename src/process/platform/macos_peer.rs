//! Whose a TCP socket is, from the descriptors of the processes that we may inspect: those of our
//! own user, or all if we are root. <sys/proc_info.h> gives the layouts.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::{io, mem};

use nix::libc::{
    PROC_PIDLISTFDS, PROC_PIDTBSDINFO, PROX_FDTYPE_SOCKET, c_int, c_void, pid_t, proc_bsdinfo,
    proc_fdinfo, proc_listallpids, proc_pidfdinfo, proc_pidinfo,
};
use nix::unistd::Uid;

const PROC_PIDFDSOCKETINFO: c_int = 3;
const SOCKINFO_TCP: c_int = 2;
const INI_IPV4: u8 = 1;

const MAX_PROCESSES: usize = 1 << 15;

/// `socket_fdinfo`, as it is for a TCP socket.
#[repr(C, align(8))]
struct SocketInfo {
    _file_and_buffers: [u8; 256],
    kind: c_int,
    _reserved: u32,
    remote_port: c_int,
    local_port: c_int,
    _counters: [u8; 16],
    version: u8,
    _time_to_live: [u8; 7],
    remote_address: [u8; 16],
    local_address: [u8; 16],
    _rest: [u8; 464],
}

const _: () = assert!(size_of::<SocketInfo>() == 792);

/// The user whose socket on this machine is connected `from` one address `to` the other.
/// None if no process holds such a socket. IPv4 addresses must not be mapped into IPv6.
pub fn socket_owner(from: SocketAddr, to: SocketAddr) -> io::Result<Option<Uid>> {
    let mut pids: Vec<pid_t> = vec![0; MAX_PROCESSES];
    // SAFETY: the buffer has that many bytes.
    let count = unsafe { proc_listallpids(pids.as_mut_ptr().cast(), bytes_of(&pids[..])) };
    pids.truncate(count.try_into().map_err(|_| io::Error::last_os_error())?);
    Ok(pids.into_iter().find_map(|pid| {
        // SAFETY: the structure is all numbers, and the call stays within the size that it is given.
        let process: proc_bsdinfo =
            unsafe { filled(|buffer, size| proc_pidinfo(pid, PROC_PIDTBSDINFO, 0, buffer, size))? };
        let mut connections = sockets(pid, process.pbi_nfiles).filter_map(|it| ends(pid, it));
        connections.any(|ends| ends == (from, to)).then_some(Uid::from_raw(process.pbi_uid))
    }))
}

fn sockets(pid: pid_t, most: u32) -> impl Iterator<Item = c_int> {
    let mut all = vec![proc_fdinfo { proc_fd: -1, proc_fdtype: 0 }; most as usize];
    // SAFETY: the buffer has that many bytes.
    unsafe { proc_pidinfo(pid, PROC_PIDLISTFDS, 0, all.as_mut_ptr().cast(), bytes_of(&all[..])) };
    all.into_iter().filter(|it| it.proc_fdtype == PROX_FDTYPE_SOCKET as u32).map(|it| it.proc_fd)
}

/// The local and the remote address, if the descriptor is a TCP socket.
fn ends(pid: pid_t, descriptor: c_int) -> Option<(SocketAddr, SocketAddr)> {
    // SAFETY: the structure is all numbers, and the call stays within the size that it is given.
    let info: SocketInfo = unsafe {
        filled(|buffer, size| proc_pidfdinfo(pid, descriptor, PROC_PIDFDSOCKETINFO, buffer, size))?
    };
    let end = |address: [u8; 16], port: c_int| {
        let [.., a, b, c, d] = address;
        let ip: IpAddr = match info.version & INI_IPV4 {
            0 => Ipv6Addr::from(address).to_canonical(),
            _ => [a, b, c, d].into(),
        };
        SocketAddr::new(ip, u16::from_be(port as u16))
    };
    (info.kind == SOCKINFO_TCP).then(|| {
        (end(info.local_address, info.local_port), end(info.remote_address, info.remote_port))
    })
}

/// A structure, if `fill` says that it has written all of it.
///
/// # Safety
/// Any bytes must make a valid `T`.
unsafe fn filled<T>(fill: impl FnOnce(*mut c_void, c_int) -> c_int) -> Option<T> {
    // SAFETY: the caller's promise.
    let mut value: T = unsafe { mem::zeroed() };
    let size = bytes_of(&value);
    (fill((&raw mut value).cast(), size) == size).then_some(value)
}

fn bytes_of<T: ?Sized>(value: &T) -> c_int {
    size_of_val(value) as c_int
}
