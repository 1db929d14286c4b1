//! From a new connection to a WebSocket. Any other HTTP request, as from a browser or a health check, gets a
//! short answer.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        handshake::server::{Request, create_response, write_response},
        http::{HeaderMap, Method, StatusCode, Version},
        protocol::Role,
    },
};

use super::{
    ListenOptions, Stream,
    pump::{self, Socket},
};

const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 124;
/// The first byte that a TLS client sends.
const TLS_HANDSHAKE: u8 = 0x16;
const ABOUT: &str = "This is a game server. To play, `join` it with the game's program.";

pub(super) async fn accept(tcp: TcpStream, options: &ListenOptions) -> Option<(Socket, HeaderMap)> {
    let mut first = [0];
    tcp.peek(&mut first).await.ok()?;
    let is_tls = first == [TLS_HANDSHAKE];
    let mut stream: Box<dyn Stream> = match &options.tls {
        Some(identity) if is_tls => {
            Box::new(TlsAcceptor::from(identity.config.clone()).accept(tcp).await.ok()?)
        }
        _ => Box::new(tcp),
    };
    let (request, rest) = match read_request(&mut stream).await? {
        Ok(read) => read,
        Err(status) => return respond(stream, status, "The request cannot be read.", true).await,
    };
    let has_body = request.method() != Method::HEAD;
    if options.tls.is_some() && !is_tls {
        return respond(stream, StatusCode::BAD_REQUEST, "This port needs TLS.", has_body).await;
    }
    let Ok(response) = create_response(&request) else {
        let status = match *request.method() {
            _ if request.headers().contains_key("sec-websocket-key") => StatusCode::BAD_REQUEST,
            Method::GET | Method::HEAD | Method::OPTIONS => StatusCode::OK,
            _ => StatusCode::METHOD_NOT_ALLOWED,
        };
        return respond(stream, status, ABOUT, has_body).await;
    };
    let mut head = Vec::new();
    write_response(&mut head, &response).ok()?;
    stream.write_all(&head).await.ok()?;
    stream.flush().await.ok()?;
    let config = Some(pump::config(options.limits.frame_bytes));
    let socket = WebSocketStream::from_partially_read(stream, rest, Role::Server, config).await;
    Some((socket, request.into_parts().0.headers))
}

/// Reads the head of a request, and returns it with any bytes that followed. `None` if the client has disconnected.
async fn read_request(
    stream: &mut Box<dyn Stream>,
) -> Option<Result<(Request, Vec<u8>), StatusCode>> {
    let mut bytes = Vec::with_capacity(1 << 10);
    while bytes.len() < MAX_HEAD_BYTES {
        stream.read_buf(&mut bytes).await.ok().filter(|&count| count > 0)?;
        if let Some(parsed) = parse(&bytes).transpose() {
            return Some(parsed.map(|(request, length)| (request, bytes[length..].to_vec())));
        }
    }
    Some(Err(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE))
}

fn parse(bytes: &[u8]) -> Result<Option<(Request, usize)>, StatusCode> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let status = head.parse(bytes).map_err(|_| StatusCode::BAD_REQUEST)?;
    let httparse::Status::Complete(length) = status else { return Ok(None) };
    let request = Request::builder()
        .method(head.method.unwrap_or_default())
        .version(if head.version == Some(1) { Version::HTTP_11 } else { Version::HTTP_10 });
    let request =
        head.headers.iter().fold(request, |request, it| request.header(it.name, it.value));
    Ok(Some((request.body(()).map_err(|_| StatusCode::BAD_REQUEST)?, length)))
}

async fn respond<T>(
    mut stream: Box<dyn Stream>,
    status: StatusCode,
    text: &str,
    has_body: bool,
) -> Option<T> {
    let body = format!("{text}\n");
    let response = format!(
        "HTTP/1.1 {status}\r\nAllow: GET, HEAD, OPTIONS\r\nContent-Type: text/plain; charset=utf-8\r\n\
         Content-Length: {}\r\nConnection: close\r\n\r\n{}",
        body.len(),
        if has_body { &body } else { "" }
    );
    stream.write_all(response.as_bytes()).await.ok()?;
    stream.shutdown().await.ok()?;
    None
}
