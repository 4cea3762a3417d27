//! Asks a server on this machine for a page, and reads the status of its answer.

use std::io::{Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

/// A server that listens on `localhost` may have either.
const LOOPBACKS: [IpAddr; 2] = [
    IpAddr::V4(Ipv4Addr::LOCALHOST),
    IpAddr::V6(Ipv6Addr::LOCALHOST),
];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_HEAD_BYTES: usize = 256 << 10;
const MAX_HEADERS: usize = 500;

#[derive(Clone, Copy, Debug)]
pub struct Response {
    pub from: SocketAddr,
    pub status: u16,
}

pub fn connect(port: u16) -> Option<TcpStream> {
    let connect = |ip| TcpStream::connect_timeout(&SocketAddr::new(ip, port), CONNECT_TIMEOUT).ok();
    LOOPBACKS.into_iter().find_map(connect)
}

/// A redirect is an answer too. It is not followed, since it may lead off the machine.
pub fn get(port: u16, path: &str, timeout: Duration) -> Option<Response> {
    let mut stream = connect(port)?;
    let from = stream.peer_addr().ok()?;
    let path = percent_encoding::utf8_percent_encode(path, percent_encoding::CONTROLS);
    let path = path.to_string().replace(' ', "%20");
    let request =
        format!("GET {path} HTTP/1.1\r\nHost: {from}\r\nAccept: */*\r\nConnection: close\r\n\r\n");
    stream.set_read_timeout(Some(timeout)).ok()?;
    stream.write_all(request.as_bytes()).ok()?;
    final_status(stream).map(|status| Response { from, status })
}

/// The status of the first response that is not an interim one, such as `103 Early Hints`.
fn final_status(mut stream: impl Read) -> Option<u16> {
    let (mut received, mut chunk) = (Vec::new(), [0; 1 << 14]);
    while received.len() < MAX_HEAD_BYTES {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut response = httparse::Response::new(&mut headers);
        let parsed = response.parse(&received);
        match (response.code, parsed) {
            // An odd header takes nothing from the status ahead of it.
            (Some(status @ 200..), _) => return Some(status),
            (_, Err(_)) => return None,
            (_, Ok(httparse::Status::Complete(length))) => drop(received.drain(..length)),
            (_, Ok(httparse::Status::Partial)) => {
                let length = stream.read(&mut chunk).ok().filter(|length| *length > 0)?;
                received.extend(&chunk[..length]);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_final_status_is_read_wherever_the_bytes_are_split() {
        let hints = "HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n";
        for (answer, status) in [
            (
                format!("{hints}HTTP/1.1 500 Oops\r\n\r\n").as_bytes(),
                Some(500),
            ),
            (
                format!("{hints}{hints}HTTP/1.1 200\r\n\r\n").as_bytes(),
                Some(200),
            ),
            (hints.as_bytes(), None),
            (b"HTTP/1.1 200 OK\r\nServer: caf\xe9\r\n\r\n", Some(200)),
            (b"HTTP/1.0 302 Found\nno colon\n\n", Some(302)),
            (b"-ERR unknown command\r\n", None),
        ] {
            for at in 0..answer.len() {
                let (first, rest) = answer.split_at(at);
                assert_eq!(final_status(first.chain(rest)), status, "{answer:?} {at}");
            }
        }
    }
}
